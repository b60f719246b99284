// A tick of each of the arena's controllers, in a session and in a sweep, on measured fields of
// two sizes. The floor is the same tick on the arena's own model of light and sound, which reads
// no memory. tests/bench/arena holds that against its peers.
#include "arena/map.h"
#include "oracle/arena_trials.h"
#include "scale.h"

enum { HEADINGS = 16, SWEPT = 256 };

// The model's own readings, on a lattice over the start grid and well around it.
static ArenaMap survey(size_t side) {
  size_t count = side * side * HEADINGS;
  ArenaField field = {-2, -3, 2, 1, side, side, HEADINGS};
  ArenaMap map = {field, field};
  map.light.values = calloc(2 * count, sizeof(float));
  require(map.light.values, "out of memory");
  map.sound.values = map.light.values + count;
  Spec spec = arena_spec("fnn", NULL);
  for (size_t spot = 0; spot < side * side; spot++) {
    size_t row = spot / side;
    Pose poses[HEADINGS];
    ArenaReading readings[HEADINGS];
    for (size_t i = 0; i < HEADINGS; i++) {
      poses[i] = (Pose){-2 + 4 * (float)(spot % side) / (float)(side - 1),
                        -3 + 4 * (float)row / (float)(side - 1), 2 * PI * (float)i / HEADINGS};
    }
    arena_readings(&spec, poses, HEADINGS, readings);
    for (size_t i = 0; i < HEADINGS; i++) {
      map.light.values[spot * HEADINGS + i] = readings[i].light;
      map.sound.values[spot * HEADINGS + i] = readings[i].sound;
    }
  }
  return map;
}

static void sweep(void *argument) {
  const Trials *trials = argument;
  for (size_t i = 0; i < trials->count; i++) {
    episode_start(trials->model, trials->states[i], i, NULL);
  }
  trials_finish(trials);
}

typedef struct {
  double live, swept;
} Ticks;

// The goal is too small to meet, so every trial has the same ticks.
static Ticks time_ticks(const char *controller, const ArenaMap *map) {
  Spec spec =
      arena_spec(controller, GIVEN({"goal_radius", 0.01}, {"start_row", 6}, {"time_limit", 15}));
  spec.map = map;
  Trials trials = trials_start(arena_model(&spec, simd_best()), SWEPT, 0);
  double swept = best_time(sweep, &trials) / SWEPT;
  int64_t ticks = trials.states[0]->episode_tick;
  episode_start(trials.model, trials.states[0], 0, NULL);
  Ticks times = {tick_time(controller, trials.model, trials.states[0], ticks),
                 swept / (double)ticks};
  if (!map && layout_find(&trials.model->layout, "weights")) {
    report_state(controller, trials.model, trials.states[0]);
  }
  trials_free(&trials);
  return times;
}

void bench_arena(void) {
  enum { MAPS = 2 };
  const ArenaMap maps[MAPS] = {survey(50), survey(500)};
  for (const Controller *const *controller = arena_world.controllers; *controller; controller++) {
    const char *name = (*controller)->name;
    Ticks floor = time_ticks(name, NULL);
    // The others sense as the first does, so the largest map is enough for them.
    for (int i = controller == arena_world.controllers ? 0 : MAPS - 1; i < MAPS; i++) {
      Ticks ours = time_ticks(name, &maps[i]);
      size_t readings = maps[i].light.rows * maps[i].light.columns * HEADINGS;
      char work[160];
      snprintf(work, sizeof work, "%s in a session, fields of %zu readings", name, readings);
      report_floor(work, ours.live, "no map", floor.live, NULL);
      if (!(*controller)->takes_actions) {
        snprintf(work, sizeof work, "%s in a sweep, fields of %zu readings", name, readings);
        report_floor(work, ours.swept, "no map", floor.swept,
                     "a tick gathers 16 readings, which lanes cannot share");
      }
    }
  }
  for (int i = 0; i < MAPS; i++) {
    free(maps[i].light.values);
  }
}
