// What damage, a schedule and a wall cost, each beside the same work without them.
#include "arena/arena.h"
#include "bench/measure.h"
#include "oracle/episodes.h"
#include "oracle/maze_rig.h"

#include <string.h>

enum { ROUNDS = 7 }; // each figure is the least of these, taken in turn with its peer's

typedef struct {
  const char *name;
  const Given *given;
  bool is_scheduled; // the values come at tick 100
} Case;

// All are so mild that the robots drive much as they would without, so the work is the same.
static const Case cases[] = {
    {"a schedule", WITH({"robot_speed", 0}), true},
    {"damaged steering", WITH({"action_gain", 0.99}, {"action_noise", 0.01})},
    {"sensor noise", WITH({"sensor_noise", 0.0001})},
    {"faulty rays", WITH({"sensor_loss", 0.01})},
    {"shuffled rays", WITH({"sensor_order", .word = "shuffled"})},
};

// NULL if the world has no such damage.
static Model *model_of(const World *world, const char *name, const Case *with) {
  const Controller *const *controller = world->controllers;
  while (strcmp((*controller)->name, name) != 0) {
    controller++;
  }
  Spec spec;
  spec_start(&spec, world, *controller, world == &maze_world ? &two_detours : NULL);
  Schedule schedule = {1, 1, {{100}}};
  for (const Given *given = with ? with->given : NULL; given && given->name; given++) {
    Setting *setting = settings_find(&spec.settings, given->name);
    if (!setting) {
      return NULL;
    }
    if (with->is_scheduled) {
      schedule.values[0].setting = (Setting){setting->param, 0.999 * setting->value};
      spec.schedule = &schedule;
    } else {
      setting->value = param_value_of(setting->param, given);
    }
  }
  Error error;
  Model *model = model_create(&spec, simd_best(), &error);
  require(model, error.message);
  return model;
}

// Nanoseconds for each tick of `count` trials.
static double time_sweep(Model *model, size_t count) {
  Rig rig = rig_around(model, 0);
  State **states = calloc(count, sizeof *states); // NOLINT(bugprone-sizeof-expression)
  require(states, "out of memory");
  for (size_t i = 0; i < count; i++) {
    states[i] = state_allocate(&model->layout);
    require(states[i], "out of memory");
  }
  double start = cpu_nanoseconds();
  for (size_t i = 0; i < count; i++) {
    episode_start(model, states[i], i, NULL);
  }
  finish_episodes(model, states, count, rig.scratch);
  double taken = cpu_nanoseconds() - start;
  int64_t ticks = 0;
  for (size_t i = 0; i < count; i++) {
    ticks += states[i]->episode_tick;
    free(states[i]);
  }
  free((void *)states);
  free(rig.state);
  free(rig.scratch);
  return taken / (double)ticks;
}

static void compare_sweeps(const World *world, const char *controller, size_t count) {
  Model *plain = model_of(world, controller, NULL);
  for (const Case *with = cases; with < cases + sizeof cases / sizeof *cases; with++) {
    Model *model = model_of(world, controller, with);
    if (!model) {
      continue;
    }
    double ours = HUGE_VAL;
    double theirs = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
      ours = fmin(ours, time_sweep(model, count));
      theirs = fmin(theirs, time_sweep(plain, count));
    }
    printf("%s sweep of %s with %s, a tick\t%.1f ns\twithout\t%.1f ns\t%.2f\t< 1.1\t%s\n",
           world->name, controller, with->name, ours, theirs, ours / theirs,
           "trials share their sensing in training, but each has its own damage");
    world->model_destroy(model);
  }
  world->model_destroy(plain);
}

// The robot weaves from side to side, from each waypoint of the default route. In the open it is so
// slow that it stays there. Otherwise it is first driven to a wall.
static double time_ticks(const Rig *rig) {
  enum { RUNS = 200, SWERVES = 40, SWERVE_TICKS = 5 };
  double taken = 0;
  int64_t ticks = 0;
  for (int run = 0; run < RUNS; run++) {
    Vector from = two_detours.autopilot[(size_t)run % two_detours.waypoint_count];
    episode_start(rig->model, rig->state, 0, NULL);
    rig_place(rig, (Pose){from.x, from.y, 0.37f * (float)run});
    rig_act(rig, (Action){{0, 1}}, 300);
    Progress progress = {0};
    double start = cpu_nanoseconds();
    for (int swerve = 0; swerve < SWERVES; swerve++) {
      Action action = {{swerve % 2 ? 1 : -1, 1}};
      maze_world.advance(rig->model, rig->state, &action, SWERVE_TICKS, rig->scratch, &progress);
    }
    taken += cpu_nanoseconds() - start;
    ticks += progress.ticks;
  }
  return taken / (double)ticks;
}

static void compare_walls(const char *robot, const char *contact) {
  Given given[] = {{"robot", .word = robot},
                   {"on_contact", .word = contact},
                   {"eval_ticks", 1000},
                   {"crumb_slices", 0},
                   {0},
                   {0}};
  Rig pressed = rig_start("client", &two_detours, 0, given);
  given[4] = (Given){"robot_speed", 0.01};
  Rig open = rig_start("client", &two_detours, 0, given);
  double ours = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int round = 0; round < ROUNDS; round++) {
    ours = fmin(ours, time_ticks(&pressed));
    theirs = fmin(theirs, time_ticks(&open));
  }
  printf("maze tick against a wall, robot %s, %s\t%.1f ns\tin the open\t%.1f ns\t%.2f\t< 1.5\t%s\n",
         robot, contact, ours, theirs, ours / theirs,
         "the released bits need 12 halvings in turn before the robot can sense");
  rig_stop(&pressed);
  rig_stop(&open);
}

int main(void) {
  compare_sweeps(&maze_world, "raahn", 16);
  compare_sweeps(&maze_world, "rangefinders", 16);
  compare_sweeps(&arena_world, "fnn", 2048);
  compare_walls("default", "stop");
  compare_walls("default", "slide");
  compare_walls("lehman", "block");
  return EXIT_SUCCESS;
}
