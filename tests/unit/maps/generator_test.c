#include "base/random.h"
#include "maps/maps.h"
#include "maze/geometry.h"
#include "maze/maze.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

enum { RAYS = 11 };

// Keeps the first numbers of a readout, or its word.
typedef struct {
  Sink sink;
  size_t count;
  float numbers[RAYS];
  const char *word;
} Seen;

static void see_real(Sink *sink, float value) {
  Seen *seen = (Seen *)sink;
  if (seen->count < RAYS) {
    seen->numbers[seen->count++] = value;
  }
}

static void see_reals(Sink *sink, const float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    see_real(sink, values[i]);
  }
}

static void see_integer(Sink *sink, int64_t value) {
  see_real(sink, (float)value);
}

static void see_word(Sink *sink, const char *word) {
  ((Seen *)sink)->word = word;
}

static void see_bracket(Sink *sink, SinkBracket bracket) {
  (void)sink;
  (void)bracket;
}

typedef struct {
  Model *model;
  State *state;
} Run;

static Seen see(Run run, const char *readout) {
  Seen seen = {{.bracket = see_bracket,
                .real = see_real,
                .reals = see_reals,
                .integer = see_integer,
                .word = see_word}};
  readout_find(&run.model->spec, readout)->write(&seen.sink, run.model, run.state);
  return seen;
}

static Run run_start(const MazeMap *map, const char *controller_name, int train_ticks) {
  const Controller *const *controller = maze_world.controllers;
  while (strcmp((*controller)->name, controller_name) != 0) {
    controller++;
  }
  Spec spec;
  spec_start(&spec, &maze_world, *controller, map);
  settings_find(&spec.settings, "train_ticks")->value = train_ticks;
  settings_find(&spec.settings, "crumb_slices")->value = 0;
  Error error = {0};
  Run run = {maze_world.model_create(&spec, simd_best(), &error)};
  ck_assert_msg(run.model, "%s", error.message);
  ck_assert_uint_eq(run.model->scratch_size, 0);
  run.state = state_allocate(&run.model->layout);
  episode_start(run.model, run.state, 1, NULL);
  return run;
}

static void run_ticks(Run run, float action, int64_t ticks) {
  Progress progress = {0};
  while (progress.ticks < ticks && run.state->status == EPISODE_RUNNING) {
    maze_world.advance(run.model, run.state, &(Action){{action}}, ticks - progress.ticks, NULL,
                       &progress);
  }
}

static void run_end(Run run) {
  free(run.state);
  maze_world.model_destroy(run.model);
}

static Point position(Run run) {
  Pose pose = maze_world.pose(run.state);
  return (Point){(double)pose.x, (double)pose.y};
}

// The first seeds, which people will use, and then any at all.
static Map *track_of_kind(int number, int detours, TrackShape shape) {
  Random random = random_stream((uint64_t)number, "test");
  uint64_t seed = number < 50 ? (uint64_t)number : (uint64_t)random_bits(&random) << 16;
  Map *track = map_generate((TrackChoice){seed, detours, shape}, &(Error){0});
  ck_assert_ptr_nonnull(track);
  return track;
}

static Map *track_number(int number) {
  return track_of_kind(number, 2, SHAPE_ROUND);
}

enum { PLAIN_TRACKS = 200, ALL_TRACKS = PLAIN_TRACKS + 3 * 2 * (DETOURS_MAX + 1) };

static int detours_of(int number) {
  return number < PLAIN_TRACKS ? 2 : number / 2 % (DETOURS_MAX + 1);
}

static TrackShape shape_of(int number) {
  return number >= PLAIN_TRACKS && number % 2 ? SHAPE_WINDING : SHAPE_ROUND;
}

// Default tracks, and then three of each kind.
static Map *any_track(int number) {
  return track_of_kind(number, detours_of(number), shape_of(number));
}

static int walls_crossed(const MazeMap *map, Point from, Point to) {
  int count = 0;
  for (size_t i = 0; i < map->wall_count; i++) {
    count += abs(crossing(&map->walls[i], from, to));
  }
  return count;
}

static bool is_on_track(const MazeMap *map, Point point) {
  return walls_crossed(map, point, (Point){123456.7, 98765.4}) % 2 == 1;
}

TEST(walls_close_a_track_that_holds_the_crumbs_and_that_gates_span) {
  for (int number = 0; number < ALL_TRACKS; number++) {
    Map *track = any_track(number);
    const MazeMap *map = track->data;
    ck_assert_uint_eq(map->gate_count, 1 + 2 * (size_t)detours_of(number));
    bool sound = true;
    for (const Segment *wall = map->walls; wall < map->walls + map->wall_count; wall++) {
      int followers = 0;
      for (const Segment *other = map->walls; other < map->walls + map->wall_count; other++) {
        followers += other->x1 == wall->x2 && other->y1 == wall->y2;
        Point from = between(segment_from(other), segment_to(other), 0.001);
        Point to = between(segment_from(other), segment_to(other), 0.999);
        sound &= other == wall || !crossing(wall, from, to);
      }
      sound &= followers == 1;
    }
    ck_assert_msg(sound, "track %d has walls that cross or do not join", number);
    for (size_t i = 0; i < map->crumb_count; i++) {
      sound &= is_on_track(map, point_of(map->crumbs[i]));
    }
    ck_assert_msg(sound, "track %d has a crumb off the track", number);
    for (const Gate *gate = map->gates; gate < map->gates + map->gate_count; gate++) {
      Point from = segment_from(&gate->line);
      Point to = segment_to(&gate->line);
      ck_assert_msg(walls_crossed(map, from, to) == 2 && is_on_track(map, between(from, to, 0.5)),
                    "gate %s of track %d does not span a corridor", gate->name, number);
    }
    map_release(track);
  }
}

TEST(the_autopilot_weaves_round_the_optimal_path_in_a_time_that_fits_its_length) {
  for (int number = 0; number < ALL_TRACKS; number++) {
    Map *track = any_track(number);
    const MazeMap *map = track->data;
    Run run = run_start(map, "client", 30000);
    int crossings[MAZE_GATES_MAX] = {0};
    int laps[2] = {0};
    float nearest[2] = {0}; // the most that the left and the right rangefinder saw
    for (int tick = 0; crossings[0] < 3 && tick < 25000; tick++) {
      Point from = position(run);
      run_ticks(run, 0, 1);
      laps[0] += crossings[0] == 1;
      laps[1] += crossings[0] == 2;
      for (size_t i = 0; i < map->gate_count; i++) {
        crossings[i] += crossing(&map->gates[i].line, from, position(run));
      }
      Seen seen = see(run, "observation");
      nearest[0] = greater(nearest[0], seen.numbers[0]);
      nearest[1] = greater(nearest[1], seen.numbers[RAYS - 1]);
    }
    for (size_t i = 0; i < map->gate_count; i++) {
      static const int expected[] = {[GATE_LAP] = 3, [GATE_OPTIMAL] = 2, [GATE_DETOUR] = 0};
      ck_assert_int_eq(crossings[i], expected[map->gates[i].kind]);
    }
    double scale =
        fmax(1, detours_of(number) / 2.0) * (shape_of(number) == SHAPE_WINDING ? 1.5 : 1);
    ck_assert_msg(fabs(laps[0] / scale - 1700) < 150 && abs(laps[1] - laps[0]) < 10,
                  "laps of track %d take %d and %d ticks", number, laps[0], laps[1]);
    ck_assert_msg(lesser(nearest[0], nearest[1]) > 0.65f, "track %d keeps off a wall", number);
    run_end(run);
    map_release(track);
  }
}

// Steers away from the nearer wall, and always leans one way by `bias`.
static bool lean_is_optimal(Run run, float weight, float bias) {
  episode_start(run.model, run.state, 1, NULL);
  while (run.state->status == EPISODE_RUNNING && see(run, "detours").numbers[0] == 0) {
    Seen seen = see(run, "observation");
    float sum = bias;
    for (int i = 0; i < RAYS / 2; i++) {
      sum += weight * (seen.numbers[RAYS - 1 - i] - seen.numbers[i]);
    }
    run_ticks(run, tanhf(sum / 2), 1);
  }
  const char *outcome = see(run, "outcome").word;
  return outcome && strcmp(outcome, "optimal") == 0;
}

TEST(no_constant_bias_is_optimal) {
  for (int number = 0; number < 100; number++) {
    Map *track = track_number(number);
    Run run = run_start(track->data, "client", 0);
    for (int step = -10; step <= 10; step++) {
      float bias = 0.03f * (float)(step * abs(step));
      ck_assert_msg(!lean_is_optimal(run, step % 2 ? 3 : 1.5f, bias), "bias %g solves track %d",
                    (double)bias, number);
    }
    run_end(run);
    map_release(track);
  }
}

// So the test above fails for the detours' sake, and not because that driver cannot drive.
TEST(the_same_driver_laps_when_detours_do_not_count) {
  int lapping = 0;
  for (int number = 0; number < 20; number++) {
    Map *track = track_number(number);
    MazeMap map = *(const MazeMap *)track->data;
    map.gate_count = 1;
    Run run = run_start(&map, "client", 0);
    lean_is_optimal(run, 3, 0);
    lapping += run.state->status == EPISODE_TRUNCATED && see(run, "laps").numbers[0] >= 3;
    run_end(run);
    map_release(track);
  }
  ck_assert_int_ge(lapping, 15);
}

TEST(rangefinders_alone_mostly_lap_by_a_detour) {
  int detours = 0;
  for (int number = 0; number < 100; number++) {
    Map *track = track_number(number);
    Run run = run_start(track->data, "rangefinders", 30000);
    run_ticks(run, 0, INT32_MAX);
    const char *outcome = see(run, "outcome").word;
    ck_assert_str_ne(outcome, "optimal");
    detours += strcmp(outcome, "detour") == 0;
    run_end(run);
    map_release(track);
  }
  ck_assert_int_ge(detours, 75);
}

// A stored session holds its track's seed alone, so a released seed keeps its track for good.
TEST(tracks_are_pinned) {
  static const struct {
    TrackChoice choice;
    const char *digest;
  } pins[] = {{{0, 2}, "972f781bdbe5999ca62bf780843e948b"},
              {{1, 2}, "460218006f9bd4ab02aec72728fcdbd6"},
              {{SEED_MAX, 2}, "2ae6d9b89b8adc723570fc6c801215d3"},
              {{0, 5}, "e312d8828d842e0f777b0f7c93ef2b1f"},
              {{0, 3, SHAPE_WINDING}, "74eb669b652beaa4efee5a3d8968de21"}};
  for (size_t i = 0; i < sizeof pins / sizeof *pins; i++) {
    Map *track = map_generate(pins[i].choice, &(Error){0});
    ck_assert_str_eq(track->digest, pins[i].digest);
    map_release(track);
  }
}
