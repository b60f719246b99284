// A controller's robots in vector lanes, with the arrays that pass between them and a world. A
// world fills the arrays, and this calls the controller's LaneFunctions.
#pragma once

#include "base/controller.h"

// Every array is interleaved, as controller.h describes.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float action[ACTION_MAX * AGENT_LANES];
  float signals[SIGNALS_MAX * AGENT_LANES];
  float reward[AGENT_LANES];
  int32_t tick[AGENT_LANES];
  float *observation, *next_observation; // each has room for a whole number of AGENT_LANES values

  const Agent *agent;
  void *memory;
  State *states[AGENT_LANES];
  LaneMask
      active; // the lanes that hold a robot, whose state's controller fields may be out of date
  // Active lanes whose fields are not yet in `memory`. They are copied together before the next
  // call to the controller, which is faster than one by one.
  LaneMask entering;
} AgentLanes;

// Clips each active lane's action to the space, and gives the other lanes zeros.
typedef void ClipActions(float *action, Space space, LaneMask active);

SIMD_DECLARE(ClipActions, clip_actions);

// The lowest lane of a mask that is not empty.
static inline size_t first_lane(LaneMask mask) {
  return (size_t)__builtin_ctz(mask);
}

// Gives each lane of the mask `value`, and the others 0.
static inline void spread_mask(int32_t row[AGENT_LANES], LaneMask mask, int32_t value) {
  static const uint32_t lane_bits[AGENT_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
#pragma omp simd
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    row[lane] = (mask & lane_bits[lane]) != 0 ? value : 0;
  }
}

// The memory that agent_lanes_start needs; 0 if the controller cannot run in lanes.
size_t agent_lanes_size(const Agent *agent);
// `memory` is aligned as a state is.
AgentLanes *agent_lanes_start(const Agent *agent, void *memory);

void agent_lanes_enter(AgentLanes *lanes, size_t lane, State *state);
// Copies the controller's fields back to their states. Lanes that are not active are passed over.
void agent_lanes_leave(AgentLanes *lanes, LaneMask leaving);

// Each returns the lanes that diverged, which have then left.

// Fills `action` from `observation`, and clips it. A lane that is not active gets zeros.
LaneMask agent_lanes_act(AgentLanes *lanes);
// Gives the controller the move that the arrays describe. `next_observation` then becomes
// `observation`.
LaneMask agent_lanes_learn(AgentLanes *lanes, LaneMask terminated, bool training);
