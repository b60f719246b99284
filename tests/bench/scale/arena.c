// A tick of each of the arena's controllers, on the built-in fields and on the largest measured
// ones, to judge the world's estimates.
#include "arena/map.h"
#include "oracle/arena_trials.h"
#include "scale.h"

enum { HEADINGS = 16 };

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

// The goal is too small to meet, so the episode lasts to its time limit.
static void time_ticks(const char *controller, const ArenaMap *map) {
  Spec spec =
      arena_spec(controller, GIVEN({"goal_radius", 0.01}, {"start_row", 6}, {"time_limit", 15}));
  spec.map = map;
  Trials trials = trials_start(arena_model(&spec, simd_best()), 1, 0);
  trials_finish(&trials);
  int64_t ticks = trials.states[0]->episode_tick;
  episode_start(trials.model, trials.states[0], 0, NULL);
  tick_time(controller, trials.model, trials.states[0], ticks);
  trials_free(&trials);
}

void bench_arena(void) {
  ArenaMap map = survey(500);
  for (const Controller *const *controller = arena_world.controllers; *controller; controller++) {
    time_ticks((*controller)->name, NULL);
    time_ticks((*controller)->name, &map);
  }
  free(map.light.values);
}
