// A tick of each of the maze's controllers. Its floor is the tick of a robot that has the same
// sensors and no network, plus the multiply-adds of the network's equations in a bare vector loop.
// Logistics, square roots and searches are left out of that count.
#include "oracle/maze_rig.h"
#include "scale.h"

#include <string.h>

enum { CRUMBS = 33, SLIDE = 2, FOREVER = 1000000000 };

// Encoding, decoding and changing each weight, in 10 passes over twice the interval's samples, of
// which two thirds differ from the one before.
#define BATCHES(features) (3.0 * CRUMBS * (features)*10 * 2 * 2 / 3)
// The same, with the encoder's gradient, for 20 samples; and one distance to each in the buffer.
#define BACKPROP(rays, features, buffer) (5.0 * (rays) * (features)*20 + (rays) * (buffer))
// About half of a view is empty. The one view of training also changes traces and weights.
#define VIEWS(count, features) ((count) * (CRUMBS / 2.0 + ((count) == 1 ? 4 : 2)) * (features))

static const char scored[] =
    "the floor passes over the buffer once, but a tick finds the neighbours of several samples";
static const char serial[] = "each step of descent waits for the last, and samples are scored";
static const char cached[] = "each weight is read once from the second cache; traces are clamped";

static const struct Network {
  const char *controller, *size;
  Given given[4];
  double multiply_adds;
  int64_t before, ticks;
  bool drives; // timed in the evaluation, and not in training
  bool shows_state;
  const char *reason;
} networks[] = {
    {"client", "no network", {{0}}, 0, 0, 1600, .shows_state = true},
    {"rangefinders", "11 rays", {{0}}, 22, 0, 1600},
    {"rangefinders", "1,024 rays", {{"ray_count", 1024}}, 2048, 0, 1600},
    {"hebb", "33 crumb sensors", {{0}}, 88, 0, 1600},
    {"hebb", "192 crumb sensors", {{"crumb_slices", 64}}, 406, 0, 1600},
    {"hebb", "after 3,000,000 ticks", {{0}}, 88, 3000000, 1600},
    {"rndfeat", "7 features", {{0}}, CRUMBS * 7, 3200, 1600, true},
    {"rndfeat", "70 features", {{"features", 70}}, CRUMBS * 70, 3200, 1600, true},
    {"rndfeat", "1,000 features", {{"features", 1000}}, CRUMBS * 1000, 3200, 1600, true},
    {"rndfeat", "4,096 features", {{"features", 4096}}, CRUMBS * 4096, 3200, 1600, true},
    {"raahn", "7 features", {{0}}, BATCHES(7), 1600, 1600, .shows_state = true},
    {"raahn", "after 300,000 ticks", {{0}}, BATCHES(7), 300000, 1600},
    {"raahn", "70 features", {{"features", 70}}, BATCHES(70), 1600, 1600},
    {"raahn", "1,000 features", {{"features", 1000}}, BATCHES(1000), 800, 800, .shows_state = true},
    {"raahn",
     "a buffer of 16,000",
     {{"buffer_size", 16000}, {"batch_interval", 8000}},
     BATCHES(7),
     8000,
     8000},
    {"raahn",
     "a buffer of 50,000",
     {{"buffer_size", 50000}, {"batch_interval", 25000}},
     BATCHES(7),
     25000,
     25000,
     .shows_state = true},
    {"raahn_coached", "32 features", {{0}}, BATCHES(32), 1600, 1600},
    {"raahn_coached", "320 features", {{"features", 320}}, BATCHES(320), 800, 800},
    {"raahn_coached", "32 features", {{0}}, CRUMBS * 32, 3200, 1600, true},
    {"raahn_trace", "512 features", {{0}}, VIEWS(1, 512), 1600, 1600, .reason = cached},
    {"raahn_trace",
     "4,096 features",
     {{"features", 4096}},
     VIEWS(1, 4096),
     1600,
     1600,
     .reason = cached},
    {"raahn_trace", "512 features", {{0}}, VIEWS(5, 512), 3200, 800, true, true},
    {"raahn_trace",
     "4,096 features",
     {{"features", 4096}},
     VIEWS(5, 4096),
     3200,
     400,
     true,
     .reason = cached},
    {"raahn_autonomous", "5 features", {{0}}, BACKPROP(11, 5, 500), 2000, 800, true, true, scored},
    {"raahn_autonomous",
     "50 features",
     {{"features", 50}},
     BACKPROP(11, 50, 500),
     2000,
     800,
     true,
     .reason = serial},
    {"raahn_autonomous",
     "360 rays, 256 features",
     {{"features", 256}, {"ray_count", 360}},
     BACKPROP(360, 256, 500),
     510,
     50,
     true,
     .reason = serial},
    {"raahn_autonomous",
     "a buffer of 5,000",
     {{"buffer_size", 5000}},
     BACKPROP(11, 5, 5000),
     6000,
     800,
     true,
     .reason = scored},
};

static Rig start(const Spec *spec, int64_t ticks) {
  Error error = {0};
  Model *model = maze_world.model_create(spec, simd_best(), &error);
  require(model, error.message);
  Rig rig = rig_around(model, 1);
  rig_step(&rig, 0, ticks);
  return rig;
}

// The world's settings come first, whatever the controller.
static double bare_tick(const Spec *spec) {
  Spec bare = rig_spec("client", &two_detours, NULL);
  memcpy(bare.settings.items, spec->settings.items, bare.settings.count * sizeof(Setting));
  settings_find(&bare.settings, "train_ticks")->value = FOREVER;
  Rig rig = start(&bare, 0);
  double tick = tick_time("the autopilot", rig.model, rig.state, 1600);
  rig_stop(&rig);
  return tick;
}

static void compare_network(const struct Network *network) {
  Spec spec = rig_spec(network->controller, &two_detours, network->given);
  double *train_ticks = &settings_find(&spec.settings, "train_ticks")->value;
  *train_ticks = network->drives ? fmin(*train_ticks, (double)network->before) : FOREVER;
  settings_find(&spec.settings, "on_contact")->value = SLIDE;
  Rig rig = start(&spec, network->before);
  char work[160];
  snprintf(work, sizeof work, "%s %s, %s", network->controller,
           network->drives ? "driving" : "in training", network->size);
  if (network->multiply_adds > 0) {
    report_floor(work, tick_time(work, rig.model, rig.state, network->ticks),
                 "no network, plus its multiply-adds",
                 bare_tick(&spec) + multiply_add_time(network->multiply_adds), network->reason);
  }
  if (network->shows_state) {
    snprintf(work, sizeof work, "%s with %s", network->controller, network->size);
    report_state(work, rig.model, rig.state);
  }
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

static void report_longest_tick(void) {
  double most = 0;
  for (const struct Longest *it = longest; it < longest + sizeof longest / sizeof *longest; it++) {
    Spec spec = rig_spec(it->controller, &two_detours, it->given);
    double *train_ticks = &settings_find(&spec.settings, "train_ticks")->value;
    *train_ticks = *train_ticks > 0 ? FOREVER : 0;
    Rig rig = start(&spec, it->tick - 1);
    most = fmax(most, tick_time("a tick at the limit", rig.model, rig.state, 1));
    rig_stop(&rig);
  }
  report_floor("the longest tick that the limits allow", most, "its 3 x 10^9 multiply-adds",
               multiply_add_time(3e9), "800,000 weights outgrow the caches");
}

void bench_networks(void) {
  for (size_t i = 0; i < sizeof networks / sizeof *networks; i++) {
    compare_network(&networks[i]);
  }
  report_longest_tick();
}
