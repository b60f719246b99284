// Compiled rules beside the built-in controllers, hand-written vector C and JAX, in CPU time. Each
// figure is the best of a few rounds.
#include "../measure.h"
#include "base/engine.h"
#include "base/random.h"
#include "by_hand.h"
#include "maze_track.h"
#include "oracle/episodes.h"
#include "rule_rig.h"
#include "worlds/worlds.h"

#include <string.h>

enum { ROUNDS = 3, TRIALS_MAX = 2048 };

static const struct {
  const char *name;
  int layers, sizes[4], ticks;
} networks[NETWORKS] = {{"11-2", 1, {INPUTS, 2}, 40000},
                        {"11-16-1", 2, {INPUTS, 16, 1}, 10000},
                        {"11-32-32-2", 3, {INPUTS, 32, 32, 2}, 2000}};

static _Alignas(STATE_ALIGNMENT) float observations[64 * AGENT_LANES];

static void *allocate(size_t size) {
  void *memory = aligned_alloc(STATE_ALIGNMENT, state_aligned(size + 1));
  require(memory, "out of memory");
  return memory;
}

static Rule *parsed(const char *source) {
  Error error;
  Rule *rule = rule_parse(source, strlen(source), &error);
  require(rule, error.message);
  return rule;
}

// Writes `lines` once for each layer, with # for its number, < for its inputs and > for its
// outputs.
static void write_layers(FILE *text, int network, const char *lines) {
  for (int k = 0; k < networks[network].layers; k++) {
    for (const char *at = lines; *at; at++) {
      if (*at == '#' || *at == '$') {
        fprintf(text, "%d", k + (*at == '$'));
      } else if (*at == '<' || *at == '>') {
        fprintf(text, "%d", networks[network].sizes[k + (*at == '>')]);
      } else {
        fputc(*at, text);
      }
    }
  }
}

// $ stands for the number of the next layer.
static char *network_source(Learning learning, int network) {
  char *source = NULL;
  FILE *text = open_memstream(&source, &(size_t){0});
  fputs("import numpy as np\nimport hebbd\nclass Network(hebbd.Rule):\n"
        " def __init__(self, trial):\n",
        text);
  write_layers(text, network, "  self.w# = trial.random.normal(0, 0.1, (<, >))\n");
  write_layers(
      text, network,
      learning == LEARNING_ABCD
          ? "  self.a#, self.b#, self.c#, self.d# = trial.random.normal(0, 0.1, (4, <, >))\n"
          : "  self.e# = np.zeros((<, >))\n");
  fputs(" def act(self, x0):\n", text);
  write_layers(text, network, "  x$ = np.tanh(x# @ self.w#)\n");
  write_layers(text, network,
               learning == LEARNING_ABCD
                   ? "  self.w# += 0.001 * (self.a# * np.outer(x#, x$) + self.b# * x#[:, None]"
                     " + self.c# * x$ + self.d#)\n"
                   : "  self.e# = 0.9 * self.e# + np.outer(x#, x$)\n"
                     "  self.w# += 0.001 * x0[0] * self.e#\n");
  fprintf(text, "  return x%d\n", networks[network].layers);
  fclose(text);
  return source;
}

static RuleRig *network_rig(const Rule *rule, int network, Simd simd) {
  Error error;
  size_t actions = (size_t)networks[network].sizes[networks[network].layers];
  RuleRig *rig = rule_rig_create(rule, simd, INPUTS, actions, &error);
  require(rig, error.message);
  return rig;
}

// A rule that is slower in lanes is not run in them.
static double rule_step(const RuleRig *rig, bool in_lanes, int ticks) {
  const Agent *agent = &rig->model.agent;
  const LaneFunctions *lanes = in_lanes && agent->lanes_size ? agent->controller->lanes : NULL;
  State *state = rule_rig_start(rig, 0);
  State *states[AGENT_LANES];
  for (size_t lane = 0; lanes && lane < AGENT_LANES; lane++) {
    states[lane] = state;
    lanes->enter(agent, rig->lanes, 1U << lane, states);
  }
  _Alignas(STATE_ALIGNMENT) float action[ACTION_MAX * AGENT_LANES];
  bool is_sound = true;
  double start = cpu_nanoseconds();
  for (int tick = 0; tick < ticks; tick++) {
    const float *seen = observations + tick % 8 * AGENT_LANES;
    is_sound &= lanes ? lanes->act(agent, rig->lanes, 0xFFFF, seen, action) == 0
                      : agent->controller->act(agent, state, seen, action, rig->scratch);
  }
  double spent = cpu_nanoseconds() - start;
  require(is_sound, "a network diverged");
  free(state);
  return spent / ticks / (lanes ? AGENT_LANES : 1);
}

static double by_hand_step(Learning learning, int network, Simd simd, bool in_lanes) {
  float *memory = allocate(BY_HAND_BYTES);
  Random random = random_stream(1, "weights");
  for (size_t i = 0; i < BY_HAND_BYTES / sizeof *memory; i++) {
    memory[i] = random_between(&random, -0.1f, 0.1f);
  }
  int ticks = networks[network].ticks;
  double start = cpu_nanoseconds();
  (*SIMD_PICK(simd, by_hand))(learning, network, in_lanes, memory, observations, ticks);
  double spent = cpu_nanoseconds() - start;
  free(memory);
  return spent / ticks / (in_lanes ? AGENT_LANES : 1);
}

static void against_jax(int network, const double ours[2]) {
  char line[1000];
  snprintf(line, sizeof line, "%s %s", JAX_PEER, networks[network].name);
  FILE *peer = popen(line, "r");
  require(peer && fgets(line, sizeof line, peer) && pclose(peer) == 0, "JAX failed");
  char *at = line;
  for (int in_lanes = 0; in_lanes < 2; in_lanes++) {
    double theirs = strtod(at, &at);
    printf("ABCD %s, %s\t%.1f ns\tJAX, %s\t%.0f ns\t%.2f\t>= 2\t"
           "JAX too fills its vectors, and checks nothing\n",
           networks[network].name, in_lanes ? "in a batch" : "alone", ours[in_lanes],
           in_lanes ? "vmap and scan" : "scan", theirs, theirs / ours[in_lanes]);
  }
}

static void against_hand(Learning learning, int network, Simd simd, bool with_jax) {
  char *source = network_source(learning, network);
  Rule *rule = parsed(source);
  RuleRig *rig = network_rig(rule, network, simd);
  double ours[2] = {HUGE_VAL, HUGE_VAL};
  double theirs[2] = {HUGE_VAL, HUGE_VAL};
  for (int in_lanes = 0; in_lanes < 2; in_lanes++) {
    for (int round = 0; round < ROUNDS; round++) {
      ours[in_lanes] = fmin(ours[in_lanes], rule_step(rig, in_lanes, networks[network].ticks));
      theirs[in_lanes] = fmin(theirs[in_lanes], by_hand_step(learning, network, simd, in_lanes));
    }
    double best = fmin(theirs[0], theirs[in_lanes]);
    printf("%s %s, %s (%s)\t%.1f ns\thand-written vector C\t%.1f ns\t%.2f\t<= 1.5\t%s\n",
           learning == LEARNING_ABCD ? "ABCD" : "a trace", networks[network].name,
           in_lanes ? "in a batch" : "alone", simd_word(simd), ours[in_lanes], best,
           ours[in_lanes] / best, "the C makes no calls, and does not check what it stores");
  }
  if (with_jax && learning == LEARNING_ABCD && network > 0) {
    against_jax(network, ours);
  }
  rule_rig_destroy(rig);
  rule_free(rule);
  free(source);
}

// Nanoseconds for a tick, with the trials given to the engine together or one by one.
static double trial_tick(const World *world, const Controller *controller, Simd simd, size_t count,
                         bool together) {
  Spec spec;
  Error error;
  spec_start(&spec, world, controller, world == worlds[0] ? &two_detours : NULL);
  Model *model = world->model_create(&spec, simd, &error);
  require(model, error.message);
  void *scratch = allocate(model->scratch_size);
  State *states[TRIALS_MAX];
  for (size_t i = 0; i < count; i++) {
    require(states[i] = state_allocate(&model->layout), "out of memory");
  }
  double start = cpu_nanoseconds();
  for (size_t i = 0; i < count; i++) {
    episode_start(model, states[i], i, NULL);
    finish_episodes(model, states + i, !together, scratch);
  }
  finish_episodes(model, states, count, scratch);
  double spent = cpu_nanoseconds() - start;
  int64_t ticks = 0;
  for (size_t i = 0; i < count; i++) {
    ticks += states[i]->episode_tick;
    free(states[i]);
  }
  free(scratch);
  world->model_destroy(model);
  return spent / (double)ticks;
}

static const char *library_source(const char *name) {
  size_t i = 0;
  while (strcmp(rule_library_at(i)->name, name) != 0) {
    i++;
  }
  return rule_library_at(i)->source;
}

static void against_built_in(const World *world, const char *built_in, const char *name,
                             size_t trials, Simd simd) {
  const Controller *const *theirs = world->controllers;
  while (strcmp((*theirs)->name, built_in) != 0) {
    theirs++;
  }
  Rule *rule = parsed(library_source(name));
  for (int together = 1; together >= 0; together--) {
    size_t count = together ? trials : trials / 8;
    double times[2] = {HUGE_VAL, HUGE_VAL};
    for (int round = 0; round < 2; round++) {
      times[0] = fmin(times[0], trial_tick(world, rule_controller(rule), simd, count, together));
      times[1] = fmin(times[1], trial_tick(world, *theirs, simd, count, together));
    }
    printf("a tick of `%s` in a %s (%s)\t%.1f ns\t`%s`\t%.1f ns\t%.2f\t<= 2\t"
           "the built-in skips repeated samples, and has a coarser logistic\n",
           name, together ? "sweep" : "session", simd_word(simd), times[0], built_in, times[1],
           times[0] / times[1]);
  }
  rule_free(rule);
}

static void time_compiling(const char *name, const char *source, size_t actions) {
  double least = HUGE_VAL;
  for (int round = 0; round < 20; round++) {
    Error error;
    double start = cpu_nanoseconds();
    Rule *rule = parsed(source);
    RuleRig *rig = rule_rig_create(rule, simd_best(), INPUTS, actions, &error);
    least = fmin(least, cpu_nanoseconds() - start);
    require(rig, error.message);
    rule_rig_destroy(rig);
    rule_free(rule);
  }
  printf("compiling %s\t%.2f ms\tthe target\t1 ms\t%.2f\t< 1\t\n", name, least / 1e6, least / 1e6);
}

int main(void) {
  Random random = random_stream(1, "observations");
  for (size_t i = 0; i < sizeof observations / sizeof *observations; i++) {
    observations[i] = random_between(&random, -1, 1);
  }
  for (Simd simd = simd_best() > SIMD_BASELINE ? SIMD_AVX2 : SIMD_BASELINE; simd <= simd_best();
       simd++) {
    against_built_in(worlds[0], "hebb", "library.hebb", 16, simd);
    against_built_in(worlds[0], "raahn", "library.raahn", 16, simd);
    against_built_in(worlds[1], "fnn", "library.oja", TRIALS_MAX, simd);
    for (Learning learning = 0; learning < LEARNINGS; learning++) {
      for (int network = 0; network < NETWORKS; network++) {
        against_hand(learning, network, simd, simd == simd_best());
      }
    }
  }
  char *largest = network_source(LEARNING_ABCD, NETWORKS - 1);
  time_compiling("ABCD 11-32-32-2", largest, 2);
  time_compiling("`library.raahn`", library_source("library.raahn"), 1);
  free(largest);
  return EXIT_SUCCESS;
}
