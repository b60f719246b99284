// Runs any Controller in the arena's loop: one robot through its `act` and `learn`, or two blocks
// of lanes through its LaneFunctions.
#include "arena/kernel.h"
#include "base/agent_lanes.h"

enum { BLOCKS = LANES_MAX / AGENT_LANES };

// What is kept from `think` to `after_move`. It begins the scratch memory. The agent's own follows,
// or else an AgentLanes for each block.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float observation[INPUTS]; // of a single robot, like the next two
  float advice[OUTPUTS];
  float action;
  LaneMask diverged[BLOCKS];
  AgentLanes *blocks[BLOCKS]; // NULL until a robot has entered
} Pending;

static inline Pending *pending_of(Lanes lanes) {
  return lanes.scratch;
}

// Takes one block's lanes out of `rows` of LANES_MAX values.
KERNEL void take_block(float *block, const float *all, size_t rows, size_t index) {
  for (size_t row = 0; row < rows; row++) {
    memcpy(block + row * AGENT_LANES, all + row * LANES_MAX + index * AGENT_LANES,
           AGENT_LANES * sizeof *block);
  }
}

KERNEL void after_entering(Lanes lanes, size_t lane) {
  const Agent *agent = &lanes.model->base.agent;
  Pending *pending = pending_of(lanes);
  size_t index = lane / AGENT_LANES;
  if (!pending->blocks[index]) {
    pending->blocks[index] =
        agent_lanes_start(agent, (char *)(pending + 1) + index * agent_lanes_size(agent));
  }
  agent_lanes_enter(pending->blocks[index], lane % AGENT_LANES, &lanes.states[lane]->base);
}

KERNEL void after_leaving(Lanes lanes, size_t lane) {
  agent_lanes_leave(pending_of(lanes)->blocks[lane / AGENT_LANES], 1U << lane % AGENT_LANES);
  ArenaState *state = lanes.states[lane];
  senses_observe(single_lane(lanes.model, state),
                 agent_observation(&lanes.model->base.agent, &state->base), 1);
}

KERNEL void think_alone(Lanes lanes, int32_t *chosen) {
  const Agent *agent = &lanes.model->base.agent;
  State *state = &lanes.states[0]->base;
  Pending *pending = pending_of(lanes);
  Action action = {0};
  pending->diverged[0] = !agent_act(agent, state, &action, pending + 1);
  *chosen = (int32_t)action.values[0];
  pending->action = (float)*chosen;
  memcpy(pending->observation, agent_observation(agent, state), sizeof pending->observation);
  senses_advise(lanes, pending->advice, 1);
}

KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen) {
  (void)first, (void)last;
  if (lanes.width == 1) {
    think_alone(lanes, chosen);
    return;
  }
  Pending *pending = pending_of(lanes);
  float advice[OUTPUTS * LANES_MAX];
  senses_advise(lanes, advice, LANES_MAX);
  for (size_t index = 0; index < BLOCKS; index++) {
    AgentLanes *block = pending->blocks[index];
    pending->diverged[index] = 0;
    if (!block || block->active == 0) {
      continue;
    }
    take_block(block->signals, advice, OUTPUTS, index);
    pending->diverged[index] = agent_lanes_act(block);
    for (size_t lane = 0; lane < AGENT_LANES; lane++) {
      chosen[index * AGENT_LANES + lane] = (int32_t)block->action[lane];
    }
  }
}

KERNEL void learn_alone(Lanes lanes, double reward, int32_t *status) {
  const Agent *agent = &lanes.model->base.agent;
  ArenaState *state = lanes.states[0];
  Pending *pending = pending_of(lanes);
  float *next = agent_observation(agent, &state->base);
  senses_observe(lanes, next, 1);
  bool has_diverged = pending->diverged[0];
  if (!has_diverged && agent->controller->learn) {
    Step step = {pending->observation,
                 next,
                 &pending->action,
                 pending->advice,
                 (float)reward,
                 state->moves - 1,
                 *status == EPISODE_TERMINATED};
    has_diverged = !agent->controller->learn(agent, &state->base, &step, pending + 1);
  }
  if (has_diverged) {
    *status = EPISODE_TERMINATED;
  }
}

KERNEL LaneMask learn_in_block(Lanes lanes, size_t index, const float *observations,
                               const double *rewards, const int32_t *status) {
  AgentLanes *block = pending_of(lanes)->blocks[index];
  size_t first = index * AGENT_LANES;
  take_block(block->next_observation, observations, INPUTS, index);
  LaneMask terminated = 0;
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    block->reward[lane] = (float)rewards[first + lane];
    block->tick[lane] = ACROSS(ArenaState, moves)[first + lane] - 1;
    terminated |= (LaneMask)(status[first + lane] == EPISODE_TERMINATED) << lane;
  }
  return agent_lanes_learn(block, terminated, false);
}

KERNEL void after_move(Lanes lanes, const double *rewards, int32_t *status) {
  if (lanes.width == 1) {
    learn_alone(lanes, *rewards, status);
    return;
  }
  Pending *pending = pending_of(lanes);
  float observations[INPUTS * LANES_MAX];
  senses_observe(lanes, observations, LANES_MAX);
  for (size_t index = 0; index < BLOCKS && pending->blocks[index]; index++) {
    LaneMask diverged =
        pending->diverged[index] | learn_in_block(lanes, index, observations, rewards, status);
    for (LaneMask rest = diverged; rest != 0; rest &= rest - 1) {
      size_t lane = first_lane(rest);
      status[index * AGENT_LANES + lane] = EPISODE_TERMINATED;
    }
  }
}

ARENA_KERNEL(arena_adapter_kernel);

#if COMPILED_ONCE

const ArenaController arena_adapter = {
    .model_size = sizeof(ArenaModel),
    .state_size = sizeof(ArenaState),
    .scratch_size = sizeof(Pending),
    .ticks_per_move = 1,
    .tick_nanoseconds = 70,
    .kernel = arena_adapter_kernel,
};

#endif
