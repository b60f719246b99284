// A controller that runs in lanes and has no memory. Its two actions depend on every reading.
#pragma once

#include "base/controller.h"

// `step` is the distance from one value to the next.
static void weigh(const Agent *agent, const float *observation, float *action, size_t step) {
  action[0] = action[step] = 0.4f;
  for (size_t i = 0; i < agent->interface.width; i++) {
    action[i % 2 * step] += observation[i * step] * ((float)(i % 5) - 1.5f) / 8;
  }
}

static bool prepare_lanes(Agent *agent, Error *error) {
  (void)error;
  agent->lanes_size = STATE_ALIGNMENT;
  return true;
}

static bool act_alone(const Agent *agent, State *state, const float *observation, float *action,
                      void *scratch) {
  (void)state, (void)scratch;
  weigh(agent, observation, action, 1);
  return true;
}

static LaneMask act_in_lanes(const Agent *agent, void *lanes, LaneMask active,
                             const float *observation, float *action) {
  (void)lanes, (void)active;
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    weigh(agent, observation + lane, action + lane, AGENT_LANES);
  }
  return 0;
}

static void enter_lanes(const Agent *agent, void *lanes, LaneMask mask, State *const *states) {
  (void)agent, (void)lanes, (void)mask, (void)states;
}

static void leave_lanes(const Agent *agent, const void *lanes, LaneMask mask,
                        State *const *states) {
  (void)agent, (void)lanes, (void)mask, (void)states;
}

static const Controller weigher = {.name = "weigher",
                                   .plan_size = 1,
                                   .prepare = prepare_lanes,
                                   .act = act_alone,
                                   .lanes =
                                       &(LaneFunctions){enter_lanes, leave_lanes, act_in_lanes}};
