// The paper's comparison on the default track, with seeds from 0.
#include "oracle/episodes.h"
#include "oracle/maze_rig.h"
#include "suite.h"

#include <stdlib.h>

enum { TOGETHER = 8 };

// In percent.
typedef struct {
  double optimal, detour, immediate_failure, inner, outer;
} Rates;

static Rates measure(const char *controller, const Given *given, int trials) {
  Rig rig = rig_start(controller, &two_detours, 0, given);
  State *states[TOGETHER];
  for (int i = 0; i < TOGETHER; i++) {
    states[i] = state_allocate(&rig.model->layout);
  }
  Rates rates = {0};
  double share = 100.0 / trials;
  for (int first = 0; first < trials; first += TOGETHER) {
    for (int i = 0; i < TOGETHER; i++) {
      episode_start(rig.model, states[i], (uint64_t)first + (uint64_t)i, NULL);
    }
    finish_episodes(rig.model, states, TOGETHER, rig.scratch);
    for (int i = 0; i < TOGETHER; i++) {
      Rig trial = {rig.model, states[i]};
      rates.optimal += share * rig_says(&trial, "outcome", "optimal");
      rates.detour += share * rig_says(&trial, "outcome", "detour");
      rates.immediate_failure += share * rig_says(&trial, "outcome", "immediate_failure");
      rates.inner += share * rig_number(&trial, "inner_detour");
      rates.outer += share * rig_number(&trial, "outer_detour");
    }
  }
  for (int i = 0; i < TOGETHER; i++) {
    free(states[i]);
  }
  rig_stop(&rig);
  return rates;
}

TEST(raahn_beats_random_features) {
  Rates raahn = measure("raahn", NULL, 1000);
  ck_assert_double_ge(raahn.optimal, 20);
  ck_assert_double_le(raahn.optimal, 45);
  static const int sizes[] = {7, 30, 100};
  double failures = raahn.immediate_failure;
  for (int i = 0; i < 3; i++) {
    Rates random = measure("rndfeat", WITH({"features", sizes[i]}), 400);
    ck_assert_double_ge(raahn.optimal, 4 * random.optimal);
    ck_assert_double_gt(random.immediate_failure, failures);
    failures = random.immediate_failure;
  }
}

TEST(raw_crumbs_always_take_the_inner_detour) {
  Rates rates = measure("hebb", NULL, 200);
  ck_assert(rates.detour == 100 && rates.inner == 100 && rates.outer == 0);
}

TEST(rangefinders_alone_always_take_the_outer_detour) {
  Rates rates = measure("rangefinders", NULL, 200);
  ck_assert(rates.detour == 100 && rates.inner == 0 && rates.outer == 100);
}
