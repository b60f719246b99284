// Runs a rule with no world, on inputs that are a formula of the robot and the tick.
// tests/e2e/rule_rig.py has the same formula, so NumPy can follow.
#pragma once

#include "base/world.h"
#include "rule/rule.h"

enum { RIG_OBSERVATION_MAX = 64, RIG_ROBOTS = 13 }; // so that some lanes stay idle

typedef struct {
  Model model; // of which only the agent and the layout are used
  Settings settings;
  void *scratch, *lanes;
} RuleRig;

// The observation is `rays`, then two `crumbs`, and no `radar`. The signals are `modulation`,
// `touching`, and three of `teacher`. NULL if the rule is refused.
RuleRig *rule_rig_create(const Rule *rule, Simd simd, size_t observations, size_t actions,
                         Error *error);
void rule_rig_destroy(RuleRig *rig);
// Release it with free.
State *rule_rig_start(const RuleRig *rig, size_t robot);
// Stops early if the robot diverges. `actions` is NULL, or is given every action.
void rule_rig_run(const RuleRig *rig, State *state, int ticks, float *actions);
// Runs RIG_ROBOTS robots alone and in lanes, on every instruction set, and returns a hash of their
// states and actions, or 0 if those differ. A rule that is refused gives 1.
uint64_t rule_rig_hash(const Rule *rule, size_t observations, size_t actions, int ticks);
