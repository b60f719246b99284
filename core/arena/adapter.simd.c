// Runs any Controller in the arena's loop: one robot through its `act` and `learn`, or two blocks
// of lanes through its LaneFunctions.
#include "arena/kernel.h"

enum { BLOCKS = LANES_MAX / AGENT_LANES };
#define EACH_BLOCK for (size_t index = 0; index < BLOCKS; index++)
#define EACH_LANE_OF_BLOCK _Pragma("omp simd") for (size_t lane = 0; lane < AGENT_LANES; lane++)

// What a block of lanes keeps from `think` to `after_move`. A single robot uses the first, with no
// gaps between its values.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float observation[INPUTS * AGENT_LANES];
  float advice[OUTPUTS * AGENT_LANES];
  float action[AGENT_LANES];
  LaneMask active;   // the lanes whose robots are in the agent's memory
  LaneMask diverged; // on this move
} Block;

// The scratch memory is the blocks, then the agent's own, and then its lanes for each block.
static inline Block *block_at(Lanes lanes, size_t index) {
  return (Block *)lanes.scratch + index;
}

static inline void *agent_scratch(Lanes lanes) {
  return block_at(lanes, BLOCKS);
}

static inline void *agent_lanes(Lanes lanes, size_t index) {
  const Agent *agent = &lanes.model->base.agent;
  return (char *)agent_scratch(lanes) + state_aligned(agent->scratch_size) +
         index * state_aligned(agent->lanes_size);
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
  size_t index = lane / AGENT_LANES;
  agent->controller->lanes->enter(agent, agent_lanes(lanes, index), lane % AGENT_LANES,
                                  &lanes.homes[lane]->base);
  block_at(lanes, index)->active |= 1U << lane % AGENT_LANES;
}

static void leave_agent(Lanes lanes, size_t index, LaneMask leaving) {
  const Agent *agent = &lanes.model->base.agent;
  block_at(lanes, index)->active &= ~leaving;
  for (; leaving != 0; leaving &= leaving - 1) {
    size_t lane = (size_t)__builtin_ctz(leaving);
    agent->controller->lanes->leave(agent, agent_lanes(lanes, index), lane,
                                    &lanes.homes[index * AGENT_LANES + lane]->base);
  }
}

KERNEL void after_leaving(Lanes lanes, size_t lane) {
  size_t index = lane / AGENT_LANES;
  leave_agent(lanes, index, block_at(lanes, index)->active & 1U << lane % AGENT_LANES);
  ArenaState *state = lanes.homes[lane];
  senses_observe(single_lane(lanes.model, state),
                 agent_observation(&lanes.model->base.agent, &state->base), 1);
}

KERNEL void think_alone(Lanes lanes, int32_t *chosen) {
  const Agent *agent = &lanes.model->base.agent;
  State *state = &lanes.homes[0]->base;
  Block *block = block_at(lanes, 0);
  Action action = {0};
  block->diverged = !agent_act(agent, state, &action, agent_scratch(lanes));
  *chosen = (int32_t)action.values[0];
  block->action[0] = (float)*chosen;
  memcpy(block->observation, agent_observation(agent, state), INPUTS * sizeof(float));
  senses_advise(lanes, block->advice, 1);
}

KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen) {
  (void)first, (void)last;
  if (lanes.width == 1) {
    think_alone(lanes, chosen);
    return;
  }
  const Agent *agent = &lanes.model->base.agent;
  float observation[INPUTS * LANES_MAX];
  float advice[OUTPUTS * LANES_MAX];
  senses_observe(lanes, observation, LANES_MAX);
  senses_advise(lanes, advice, LANES_MAX);
  EACH_BLOCK {
    Block *block = block_at(lanes, index);
    block->diverged = 0;
    if (block->active == 0) {
      continue;
    }
    take_block(block->observation, observation, INPUTS, index);
    take_block(block->advice, advice, OUTPUTS, index);
    block->diverged = agent->controller->lanes->act(agent, agent_lanes(lanes, index), block->active,
                                                    block->observation, block->action);
    leave_agent(lanes, index, block->diverged);
    LaneMask active = block->active;
    EACH_LANE_OF_BLOCK {
      int32_t behaviour =
          (int32_t)clamp(only_if(active >> lane & 1, block->action[lane]), 0, OUTPUTS - 1);
      chosen[index * AGENT_LANES + lane] = behaviour;
      block->action[lane] = (float)behaviour;
    }
  }
}

KERNEL void learn_alone(Lanes lanes, double reward, int32_t *status) {
  const Agent *agent = &lanes.model->base.agent;
  ArenaState *state = lanes.homes[0];
  const Block *block = block_at(lanes, 0);
  float *next = agent_observation(agent, &state->base);
  senses_observe(lanes, next, 1);
  bool is_sound = !block->diverged;
  if (is_sound && agent->controller->learn) {
    Step step = {block->observation,
                 next,
                 block->action,
                 block->advice,
                 (float)reward,
                 state->moves - 1,
                 *status == EPISODE_TERMINATED};
    is_sound = agent->controller->learn(agent, &state->base, &step, agent_scratch(lanes));
  }
  if (!is_sound) {
    *status = EPISODE_TERMINATED;
  }
}

KERNEL LaneMask learn_in_block(Lanes lanes, size_t index, const float *observations,
                               const double *rewards, const int32_t *status) {
  const Agent *agent = &lanes.model->base.agent;
  const Block *block = block_at(lanes, index);
  size_t first = index * AGENT_LANES;
  _Alignas(STATE_ALIGNMENT) float next[INPUTS * AGENT_LANES];
  _Alignas(STATE_ALIGNMENT) float reward[AGENT_LANES];
  _Alignas(STATE_ALIGNMENT) int32_t tick[AGENT_LANES];
  take_block(next, observations, INPUTS, index);
  LaneMask terminated = 0;
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    reward[lane] = (float)rewards[first + lane];
    tick[lane] = ACROSS(ArenaState, moves)[first + lane] - 1;
    terminated |= (LaneMask)(status[first + lane] == EPISODE_TERMINATED) << lane;
  }
  LaneStep step = {block->observation, next, block->action, block->advice, reward, tick,
                   terminated};
  return agent->controller->lanes->learn(agent, agent_lanes(lanes, index), block->active, &step);
}

KERNEL void after_move(Lanes lanes, const double *rewards, int32_t *status) {
  if (lanes.width == 1) {
    learn_alone(lanes, *rewards, status);
    return;
  }
  float observations[INPUTS * LANES_MAX];
  senses_observe(lanes, observations, LANES_MAX);
  EACH_BLOCK {
    Block *block = block_at(lanes, index);
    if (block->active != 0 && lanes.model->base.agent.controller->learn) {
      LaneMask diverged = learn_in_block(lanes, index, observations, rewards, status);
      leave_agent(lanes, index, diverged);
      block->diverged |= diverged;
    }
    for (LaneMask rest = block->diverged; rest != 0; rest &= rest - 1) {
      status[index * AGENT_LANES + (size_t)__builtin_ctz(rest)] = EPISODE_TERMINATED;
    }
  }
}

ARENA_KERNEL(arena_adapter_kernel);

#if COMPILED_ONCE

const ArenaController arena_adapter = {
    .model_size = sizeof(ArenaModel),
    .state_size = sizeof(ArenaState),
    .scratch_size = BLOCKS * sizeof(Block),
    .ticks_per_move = 1,
    .tick_nanoseconds = 70,
    .kernel = arena_adapter_kernel,
};

#endif
