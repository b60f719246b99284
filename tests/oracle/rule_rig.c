#include "rule_rig.h"

#include <stdlib.h>
#include <string.h>

enum { SIGNALS = 5, TRAINING_TICKS = 2, ROW = AGENT_LANES };

static void *zeroed(size_t size) {
  size = state_aligned(size + 1);
  return memset(aligned_alloc(STATE_ALIGNMENT, size), 0, size);
}

RuleRig *rule_rig_create(const Rule *rule, Simd simd, size_t observations, size_t actions,
                         Error *error) {
  RuleRig *rig = calloc(1, sizeof *rig);
  Agent *agent = &rig->model.agent;
  settings_add(&rig->settings, rule_controller(rule)->params);
  layout_start(&rig->model.layout, sizeof(State), simd);
  *agent = (Agent){rule_controller(rule), &rig->settings, .simd = simd, &rig->model.layout};
  Interface *interface = &agent->interface;
  interface->action = (Space){actions, -1, 1};
  interface_add_sensors(interface, "rays", observations - 2);
  interface_add_sensors(interface, "crumbs", 2);
  interface_add_sensors(interface, "radar", 0);
  interface_add_signal(interface, (Slice){"modulation", .count = 1, .is_single = true});
  interface_add_signal(interface, (Slice){"touching", 0, 1, .is_single = true, .is_boolean = true});
  interface_add_signal(interface, (Slice){"teacher", .count = 3});
  if (!agent_prepare(agent, error)) {
    rule_rig_destroy(rig);
    return NULL;
  }
  rig->scratch = zeroed(agent->scratch_size);
  rig->lanes = zeroed(agent->lanes_size);
  return rig;
}

void rule_rig_destroy(RuleRig *rig) {
  agent_clear(&rig->model.agent);
  free(rig->scratch);
  free(rig->lanes);
  free(rig);
}

State *rule_rig_start(const RuleRig *rig, size_t robot) {
  State *state = state_allocate(&rig->model.layout);
  state->seed = (int64_t)robot;
  agent_start(&rig->model.agent, state, NULL);
  return state;
}

// An odd number of 128ths from -1 to 1.
static float input(const State *state, int tick, size_t index) {
  uint32_t bits = ((uint32_t)state->seed * 7919 + (uint32_t)tick * 131 + (uint32_t)index + 1);
  bits *= 2654435761U;
  bits = (bits ^ bits >> 15) * 2246822519U;
  return (float)((int32_t)(bits >> 25) * 2 - 127) / 128;
}

// What a robot is given in one tick, each value `spacing` after the last.
typedef struct {
  float observation[RIG_OBSERVATION_MAX * ROW], next[RIG_OBSERVATION_MAX * ROW];
  float action[ACTION_MAX * ROW], signals[SIGNALS * ROW], reward[ROW];
} Inputs;

static void fill_inputs(Inputs *inputs, const State *state, int tick, size_t lane, size_t spacing) {
  for (size_t i = 0; i < RIG_OBSERVATION_MAX; i++) {
    inputs->observation[i * spacing + lane] = input(state, tick, i);
    inputs->next[i * spacing + lane] = input(state, tick + 1, i);
  }
  for (size_t i = 0; i < SIGNALS; i++) {
    float value = input(state, tick, 100 + i);
    inputs->signals[i * spacing + lane] = i == 1 ? (float)(value > 0) : value;
  }
  inputs->reward[lane] = input(state, tick, 110);
}

void rule_rig_run(const RuleRig *rig, State *state, int ticks, float *actions) {
  const Agent *agent = &rig->model.agent;
  size_t size = agent->interface.action.size;
  Inputs inputs = {0};
  for (int tick = 0; tick < ticks && !agent_has_diverged(agent, state); tick++) {
    state->episode_tick++;
    fill_inputs(&inputs, state, tick, 0, 1);
    if (!agent->controller->act(agent, state, inputs.observation, inputs.action, rig->scratch)) {
      return;
    }
    for (size_t i = 0; i < size; i++) {
      if (actions) {
        *actions++ = inputs.action[i];
      }
      inputs.action[i] = clamp(inputs.action[i], -1, 1);
    }
    Step step = {inputs.observation, inputs.next, inputs.action,           inputs.signals,
                 inputs.reward[0],   tick,        inputs.reward[0] > 0.5f, tick < TRAINING_TICKS};
    if (agent->controller->learn) {
      agent->controller->learn(agent, state, &step, rig->scratch);
    }
  }
}

static LaneMask leave(const RuleRig *rig, State **states, LaneMask leaving) {
  rig->model.agent.controller->lanes->leave(&rig->model.agent, rig->lanes, leaving, states);
  return leaving;
}

// `actions` has a row of `row` values for each robot.
static void run_in_lanes(const RuleRig *rig, State **states, int ticks, float *actions,
                         size_t row) {
  const Agent *agent = &rig->model.agent;
  const LaneFunctions *lanes = agent->controller->lanes;
  size_t size = agent->interface.action.size;
  LaneMask active = 0;
  for (size_t lane = 0; lane < RIG_ROBOTS; lane++) {
    lanes->enter(agent, rig->lanes, 1U << lane, states);
    active |= (LaneMask)!agent_has_diverged(agent, states[lane]) << lane;
  }
  Inputs inputs = {0};
  int32_t ticks_now[ROW] = {0};
  for (int tick = 0; tick < ticks && active; tick++) {
    LaneStep step = {
        inputs.observation, inputs.next, inputs.action,        inputs.signals, inputs.reward,
        ticks_now,          0,           tick < TRAINING_TICKS};
    for (size_t lane = 0; lane < RIG_ROBOTS; lane++) {
      fill_inputs(&inputs, states[lane], tick, lane, ROW);
      states[lane]->episode_tick += active >> lane & 1;
      step.terminated |= (LaneMask)(inputs.reward[lane] > 0.5f) << lane;
      ticks_now[lane] = tick;
    }
    active &= ~leave(rig, states,
                     lanes->act(agent, rig->lanes, active, inputs.observation, inputs.action));
    for (size_t i = 0; i < size * ROW; i++) {
      if (active >> i % ROW & 1) {
        actions[i % ROW * row + (size_t)tick * size + i / ROW] = inputs.action[i];
      }
      inputs.action[i] = clamp(inputs.action[i], -1, 1);
    }
    if (agent->controller->learn) {
      active &= ~leave(rig, states, lanes->learn(agent, rig->lanes, active, &step));
    }
  }
  leave(rig, states, active);
}

static uint64_t hash_of_run(const RuleRig *rig, int ticks, bool in_lanes) {
  size_t row = (size_t)ticks * rig->model.agent.interface.action.size;
  float *actions = calloc(RIG_ROBOTS * row, sizeof *actions);
  State *states[RIG_ROBOTS];
  for (size_t robot = 0; robot < RIG_ROBOTS; robot++) {
    states[robot] = rule_rig_start(rig, robot);
    if (!in_lanes) {
      rule_rig_run(rig, states[robot], ticks, actions + robot * row);
    }
  }
  if (in_lanes) {
    run_in_lanes(rig, states, ticks, actions, row);
  }
  uint64_t hash = 0;
  for (size_t robot = 0; robot < RIG_ROBOTS; robot++) {
    Error error;
    if (!state_check(&rig->model.layout, states[robot], &error)) {
      abort(); // a NaN has reached the state
    }
    hash = hash * 31 + state_hash(&rig->model.layout, states[robot]);
    free(states[robot]);
  }
  for (size_t i = 0; i < RIG_ROBOTS * row; i++) {
    uint32_t bits;
    memcpy(&bits, &actions[i], sizeof bits);
    hash = hash * 31 + bits;
  }
  free(actions);
  return hash;
}

uint64_t rule_rig_hash(const Rule *rule, size_t observations, size_t actions, int ticks) {
  uint64_t first = 0;
  for (Simd simd = SIMD_BASELINE; simd <= simd_best(); simd++) {
    Error error;
    RuleRig *rig = rule_rig_create(rule, simd, observations, actions, &error);
    if (!rig) {
      return 1;
    }
    uint64_t alone = hash_of_run(rig, ticks, false);
    uint64_t in_lanes = rig->model.agent.lanes_size > 0 ? hash_of_run(rig, ticks, true) : alone;
    rule_rig_destroy(rig);
    first = simd == SIMD_BASELINE ? alone : first;
    if (alone != first || in_lanes != first) {
      return 0;
    }
  }
  return first;
}
