#include "base/agent_lanes.h"

#include <assert.h>
#include <string.h>

static size_t observation_bytes(const Agent *agent) {
  return state_aligned(agent->interface.width * sizeof(float)) * AGENT_LANES;
}

size_t agent_lanes_size(const Agent *agent) {
  if (agent->lanes_size == 0) {
    return 0;
  }
  return sizeof(AgentLanes) + 2 * observation_bytes(agent) + state_aligned(agent->lanes_size);
}

AgentLanes *agent_lanes_start(const Agent *agent, void *memory) {
  assert(agent->lanes_size > 0);
  AgentLanes *lanes = memset(memory, 0, agent_lanes_size(agent));
  char *rest = (char *)(lanes + 1);
  lanes->agent = agent;
  lanes->observation = (float *)rest;
  lanes->next_observation = (float *)(rest + observation_bytes(agent));
  lanes->memory = rest + 2 * observation_bytes(agent);
  return lanes;
}

void agent_lanes_enter(AgentLanes *lanes, size_t lane, State *state) {
  const Agent *agent = lanes->agent;
  assert((lanes->active >> lane & 1) == 0);
  const float *observation = agent_observation(agent, state);
  for (size_t i = 0; i < agent->interface.width; i++) {
    lanes->observation[i * AGENT_LANES + lane] = observation[i];
  }
  lanes->states[lane] = state;
  lanes->active |= 1U << lane;
  lanes->entering |= 1U << lane;
}

static void finish_entering(AgentLanes *lanes) {
  const Agent *agent = lanes->agent;
  if (lanes->entering != 0) {
    agent->controller->lanes->enter(agent, lanes->memory, lanes->entering, lanes->states);
    lanes->entering = 0;
  }
}

void agent_lanes_leave(AgentLanes *lanes, LaneMask leaving) {
  const Agent *agent = lanes->agent;
  LaneMask in_memory = leaving & lanes->active & ~lanes->entering;
  if (in_memory != 0) {
    agent->controller->lanes->leave(agent, lanes->memory, in_memory, lanes->states);
  }
  lanes->active &= ~leaving;
  lanes->entering &= ~leaving;
}

LaneMask agent_lanes_act(AgentLanes *lanes) {
  const Agent *agent = lanes->agent;
  finish_entering(lanes);
  LaneMask diverged = agent->controller->lanes->act(agent, lanes->memory, lanes->active,
                                                    lanes->observation, lanes->action);
  agent_lanes_leave(lanes, diverged);
  ClipActions *clip = SIMD_PICK(agent->simd, clip_actions);
  clip(lanes->action, agent->interface.action, lanes->active);
  return diverged;
}

LaneMask agent_lanes_learn(AgentLanes *lanes, LaneMask terminated, bool training) {
  const Agent *agent = lanes->agent;
  LaneMask diverged = 0;
  if (agent->controller->learn && lanes->active != 0) {
    LaneStep step = {lanes->observation, lanes->next_observation,
                     lanes->action,      lanes->signals,
                     lanes->reward,      lanes->tick,
                     terminated,         training};
    finish_entering(lanes);
    diverged = agent->controller->lanes->learn(agent, lanes->memory, lanes->active, &step);
    agent_lanes_leave(lanes, diverged);
  }
  float *spare = lanes->observation;
  lanes->observation = lanes->next_observation;
  lanes->next_observation = spare;
  return diverged;
}
