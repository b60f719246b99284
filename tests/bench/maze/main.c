// The maze against Box2D's ray casts, against itself on a large map, and against the oracle.
#include "bench/measure.h"
#include "box2d_peer.h"
#include "oracle/episodes.h"
#include "oracle/maze_rig.h"

#include <string.h>

enum {
  ROUNDS = 5, // each figure is the least of these, taken in turn with its peer's
  COPIES_A_SIDE = 10,
  COPIES = COPIES_A_SIDE * COPIES_A_SIDE,
  COPY_SPACING = 3200,
  RUN_TICKS = 1500,
  RUN_STAGGER = 283,
  DRIVE_TICKS = COPIES * RUN_STAGGER + RUN_TICKS,
  TRIALS = 16,
};

static Rig start_on(Simd simd, const char *controller, const MazeMap *map, const Given *given) {
  Spec spec = rig_spec(controller, map, given);
  Error error = {0};
  Model *model = maze_world.model_create(&spec, simd, &error);
  require(model, error.message);
  return rig_around(model, 0);
}

// The autopilot's turns, which a client then repeats, and its pose before each.
static struct {
  Pose poses[DRIVE_TICKS + 1];
  float turns[DRIVE_TICKS];
} drive;

static void record_drive(void) {
  Rig rig = rig_start("client", &two_detours, 0, WITH({"train_ticks", DRIVE_TICKS}));
  drive.poses[0] = rig_pose(&rig);
  for (int tick = 0; tick < DRIVE_TICKS; tick++) {
    rig_step(&rig, 0, 1);
    drive.turns[tick] = (float)rig_number(&rig, "applied_action");
    drive.poses[tick + 1] = rig_pose(&rig);
  }
  rig_stop(&rig);
}

static Vector copy_offset(int copy) {
  int row = copy / COPIES_A_SIDE;
  return (Vector){(float)(copy % COPIES_A_SIDE * COPY_SPACING), (float)(row * COPY_SPACING)};
}

// Copies of the default track's walls, side by side, with each wall cut in two: 102 walls a copy.
static MazeMap tiled_track(int copies) {
  MazeMap map = {calloc((size_t)copies * 2 * two_detours.wall_count, sizeof(Segment)),
                 .start = two_detours.start};
  require(map.walls, "out of memory");
  for (int copy = 0; copy < copies; copy++) {
    Vector by = copy_offset(copy);
    for (size_t i = 0; i < two_detours.wall_count; i++) {
      Segment wall = two_detours.walls[i];
      Vector middle = {(wall.x1 + wall.x2) / 2 + by.x, (wall.y1 + wall.y2) / 2 + by.y};
      map.walls[map.wall_count++] = (Segment){wall.x1 + by.x, wall.y1 + by.y, middle.x, middle.y};
      map.walls[map.wall_count++] = (Segment){middle.x, middle.y, wall.x2 + by.x, wall.y2 + by.y};
    }
  }
  return map;
}

// A run in each copy, one call a tick, as a client would make them.
static double time_ticks(const Rig *rig, int copies) {
  double start = cpu_nanoseconds();
  for (int run = 0; run < COPIES; run++) {
    int first = run * RUN_STAGGER;
    Pose pose = drive.poses[first];
    Vector by = copy_offset(run % copies);
    rig_place(rig, (Pose){pose.x + by.x, pose.y + by.y, pose.heading});
    Progress progress = {0};
    for (int tick = first; tick < first + RUN_TICKS; tick++) {
      maze_world.advance(rig->model, rig->state, &(Action){{drive.turns[tick]}}, 1, rig->scratch,
                         &progress);
    }
    require(rig->state->status == EPISODE_RUNNING, "the robot crashed");
  }
  return (cpu_nanoseconds() - start) / (COPIES * RUN_TICKS);
}

static double time_box2d(const struct Box2dPeer *peer, const Rig *rig) {
  double start = cpu_nanoseconds();
  float last = 0;
  for (int run = 0; run < COPIES; run++) {
    for (int tick = 1; tick <= RUN_TICKS; tick++) {
      Pose pose = drive.poses[run * RUN_STAGGER + tick];
      last = box2d_cast(peer, pose.x, pose.y, pose.heading);
    }
  }
  double taken = (cpu_nanoseconds() - start) / (COPIES * RUN_TICKS);
  double ours = 0;
  for (int ray = 0; ray < ORACLE_RAYS; ray++) {
    ours += rig_read(rig, "sensors")->numbers[ray];
  }
  require(fabs(ours - (double)last) < 0.1, "Box2D ended with other ranges than ours");
  return taken;
}

static void compare_ticks(Simd simd) {
  MazeMap small = tiled_track(1);
  MazeMap large = tiled_track(COPIES);
  Rig on_small = start_on(simd, "client", &small, WITH({"eval_ticks", 1e9}));
  Rig on_large = start_on(simd, "client", &large, WITH({"eval_ticks", 1e9}));
  struct Box2dPeer *peer = box2d_create(&small.walls->x1, small.wall_count, ORACLE_RAYS);
  double ours = HUGE_VAL;
  double ours_large = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int round = 0; round < ROUNDS; round++) {
    ours = fmin(ours, time_ticks(&on_small, 1));
    ours_large = fmin(ours_large, time_ticks(&on_large, COPIES));
    theirs = fmin(theirs, time_box2d(peer, &on_small));
  }
  printf("maze tick, 11 rays and collision, %zu walls (%s)\t%.1f ns\tBox2D, rays alone\t%.0f ns\t"
         "%.1f\t>= 20\n",
         small.wall_count, simd_word(simd), ours, theirs, theirs / ours);
  printf("maze tick, %zu walls (%s)\t%.1f ns\thebbd on %zu walls\t%.1f ns\t%.2f\t< 1.5\n",
         large.wall_count, simd_word(simd), ours_large, small.wall_count, ours, ours_large / ours);
  box2d_destroy(peer);
  rig_stop(&on_small);
  rig_stop(&on_large);
  maze_map_clear(&small);
  maze_map_clear(&large);
}

// As an experiment runs them, `together` at a time.
static double time_trials(const Rig *rig, State *const *states, int together) {
  double start = cpu_nanoseconds();
  for (int trial = 0; trial < TRIALS; trial++) {
    episode_start(rig->model, states[trial], (uint64_t)trial, NULL);
  }
  for (int trial = 0; trial < TRIALS; trial += together) {
    finish_episodes(rig->model, states + trial, (size_t)together, rig->scratch);
  }
  return (cpu_nanoseconds() - start) / TRIALS / 1e6;
}

static double time_oracle(const Rig *rig, const OracleLesson *lesson, uint64_t seed) {
  static OracleNetwork network;
  episode_start(rig->model, rig->state, seed, NULL);
  rig_network(rig, &network);
  double start = cpu_nanoseconds();
  oracle_train(&network, lesson, ORACLE_TRAIN_TICKS);
  const char *outcome = oracle_evaluate(&network, &two_detours, lesson->release);
  // A crash cuts the oracle's work short.
  return strstr(outcome, "fail") ? HUGE_VAL : (cpu_nanoseconds() - start) / 1e6;
}

static void compare_trials(Simd simd) {
  static OracleLesson lesson;
  oracle_drive(&two_detours, &lesson);
  Rig rig = start_on(simd, "raahn", &two_detours, NULL);
  State *states[TRIALS];
  for (int trial = 0; trial < TRIALS; trial++) {
    states[trial] = state_allocate(&rig.model->layout);
    require(states[trial], "out of memory");
  }
  double together = HUGE_VAL;
  double alone = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int round = 0; round < ROUNDS; round++) {
    together = fmin(together, time_trials(&rig, states, TRIALS));
    alone = fmin(alone, time_trials(&rig, states, 1));
    theirs = fmin(theirs, time_oracle(&rig, &lesson, (uint64_t)round));
  }
  printf("RAAHN trial, one of %d that share their training sensors (%s)\t%.2f ms\t"
         "the oracle, training sensors cached\t%.0f ms\t%.1f\t>= 20\n",
         TRIALS, simd_word(simd), together, theirs, theirs / together);
  printf(
      "RAAHN trial, alone (%s)\t%.2f ms\tthe oracle, training sensors cached\t%.0f ms\t%.1f\t>= "
      "20%s\n",
      simd_word(simd), alone, theirs, theirs / alone,
      theirs < 20 * alone
          ? "\tit must sense as well, and most of its time is arithmetic that is already in vectors"
          : "");
  for (int trial = 0; trial < TRIALS; trial++) {
    free(states[trial]);
  }
  rig_stop(&rig);
}

int main(void) {
  record_drive();
  Simd narrowest = simd_best() == SIMD_BASELINE ? SIMD_BASELINE : SIMD_AVX2;
  for (Simd simd = narrowest; simd <= simd_best(); simd++) {
    compare_ticks(simd);
    compare_trials(simd);
  }
  return EXIT_SUCCESS;
}
