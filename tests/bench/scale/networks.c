// A tick of each of the maze's controllers, at several sizes, to judge the world's estimates.
#include "oracle/maze_rig.h"
#include "scale.h"

enum { SLIDE = 2, FOREVER = 1000000000 };

static const struct Network {
  const char *controller, *size;
  Given given[4];
  int64_t before, ticks;
  bool drives; // timed in the evaluation, and not in training
} networks[] = {
    {"rangefinders", "11 rays", {{0}}, 0, 1600},
    {"rangefinders", "1,024 rays", {{"ray_count", 1024}}, 0, 1600},
    {"hebb", "33 crumb sensors", {{0}}, 0, 1600},
    {"hebb", "192 crumb sensors", {{"crumb_slices", 64}}, 0, 1600},
    {"rndfeat", "7 features", {{0}}, 3200, 1600, true},
    {"rndfeat", "4,096 features", {{"features", 4096}}, 3200, 1600, true},
    {"raahn", "7 features", {{0}}, 1600, 1600},
    {"raahn", "70 features", {{"features", 70}}, 1600, 1600},
    {"raahn", "1,000 features", {{"features", 1000}}, 800, 800},
    {"raahn",
     "a buffer of 50,000",
     {{"buffer_size", 50000}, {"batch_interval", 25000}},
     25000,
     25000},
    {"raahn_coached", "32 features", {{0}}, 1600, 1600},
    {"raahn_coached", "320 features", {{"features", 320}}, 800, 800},
    {"raahn_coached", "32 features", {{0}}, 3200, 1600, true},
    {"raahn_trace", "512 features", {{0}}, 1600, 1600},
    {"raahn_trace", "4,096 features", {{"features", 4096}}, 1600, 1600},
    {"raahn_trace", "512 features", {{0}}, 3200, 800, true},
    {"raahn_trace", "4,096 features", {{"features", 4096}}, 3200, 400, true},
    {"raahn_autonomous", "5 features", {{0}}, 2000, 800, true},
    {"raahn_autonomous", "50 features", {{"features", 50}}, 2000, 800, true},
    {"raahn_autonomous",
     "360 rays, 256 features",
     {{"features", 256}, {"ray_count", 360}},
     510,
     50,
     true},
    {"raahn_autonomous", "a buffer of 5,000", {{"buffer_size", 5000}}, 6000, 800, true},
};

static Rig start(const Spec *spec, int64_t ticks) {
  Error error = {0};
  Model *model = maze_world.model_create(spec, simd_best(), &error);
  require(model, error.message);
  Rig rig = rig_around(model, 1);
  rig_step(&rig, 0, ticks);
  return rig;
}

static void time_network(const struct Network *network) {
  Spec spec = rig_spec(network->controller, &two_detours, network->given);
  double *train_ticks = &settings_find(&spec.settings, "train_ticks")->value;
  *train_ticks = network->drives ? fmin(*train_ticks, (double)network->before) : FOREVER;
  settings_find(&spec.settings, "on_contact")->value = SLIDE;
  Rig rig = start(&spec, network->before);
  char work[160];
  snprintf(work, sizeof work, "%s %s, %s", network->controller,
           network->drives ? "driving" : "in training", network->size);
  tick_time(work, rig.model, rig.state, network->ticks);
  rig_stop(&rig);
}

// No slice can cut a tick short, so limits on the parameters bound it. Each of these is at one.
static const struct Longest {
  const char *controller;
  Given given[6];
  int64_t tick;
} longest[] = {
    {"raahn", {{"features", 1540}, {"batch_interval", 1600}}, 1600},
    {"raahn",
     {{"features", 4096},
      {"crumb_slices", 64},
      {"buffer_size", 1000},
      {"batch_passes", 1},
      {"batch_interval", 1000}},
     1000},
    {"raahn",
     {{"features", 4096}, {"crumb_slices", 64}, {"buffer_size", 1}, {"batch_passes", 6}},
     800},
    {"raahn",
     {{"features", 1}, {"buffer_size", 50000}, {"batch_passes", 138}, {"batch_interval", 50000}},
     50000},
    {"raahn_autonomous", {{"buffer_size", 5000}, {"ray_count", 20}, {"samples_per_tick", 1}}, 5000},
    {"raahn_autonomous", {{"buffer_size", 978}, {"ray_count", 1024}, {"samples_per_tick", 1}}, 978},
    {"raahn_autonomous",
     {{"buffer_size", 200}, {"ray_count", 1024}, {"features", 256}, {"samples_per_tick", 200}},
     200},
};

static void time_longest_ticks(void) {
  for (const struct Longest *it = longest; it < longest + sizeof longest / sizeof *longest; it++) {
    Spec spec = rig_spec(it->controller, &two_detours, it->given);
    double *train_ticks = &settings_find(&spec.settings, "train_ticks")->value;
    *train_ticks = *train_ticks > 0 ? FOREVER : 0;
    Rig rig = start(&spec, it->tick - 1);
    tick_time("a tick at the limit", rig.model, rig.state, 1);
    rig_stop(&rig);
  }
}

void bench_networks(void) {
  for (size_t i = 0; i < sizeof networks / sizeof *networks; i++) {
    time_network(&networks[i]);
  }
  time_longest_ticks();
}
