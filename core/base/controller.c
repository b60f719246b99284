#include "base/controller.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static Slice *next_slice(Slice *slices) {
  size_t count = 0;
  while (slices[count].name) {
    count++;
  }
  assert(count < SLICES_MAX);
  return &slices[count];
}

static size_t whole_blocks(size_t count) {
  return (count + AGENT_LANES - 1) / AGENT_LANES * AGENT_LANES;
}

void interface_add_sensors(Interface *interface, const char *name, size_t count) {
  *next_slice(interface->sensors) = (Slice){name, interface->width, count};
  interface->observation.size += count;
  interface->width += interface->is_padded ? whole_blocks(count) : count;
}

void interface_add_signal(Interface *interface, Slice signal) {
  signal.first = interface->signal_count;
  interface->signal_count += signal.count;
  assert(interface->signal_count <= SIGNALS_MAX);
  *next_slice(interface->signals) = signal;
}

void interface_unpad(const Interface *interface, const float *observation, float *values) {
  for (const Slice *slice = interface->sensors; slice->name; slice++) {
    memcpy(values, observation + slice->first, slice->count * sizeof *values);
    values += slice->count;
  }
}

Slice slice_named(const Slice *slices, const char *name) {
  while (slices->name && strcmp(slices->name, name) != 0) {
    slices++;
  }
  return *slices;
}

bool agent_prepare(Agent *agent, Error *error) {
  const Controller *controller = agent->controller;
  // A world may write its last kind of sensor in whole blocks, wherever that kind begins.
  agent->observation_at = agent_add_cache(agent, agent->interface.width + AGENT_LANES - 1);
  if (!controller->prepare) {
    return true;
  }
  agent->plan = calloc(1, controller->plan_size);
  if (!agent->plan) {
    return FAIL_NO_MEMORY(error);
  }
  agent->bytes = controller->plan_size;
  if (!controller->prepare(agent, error)) {
    return false;
  }
  assert(agent->start_scratch_size <= START_SCRATCH_MAX);
  assert(controller->can_diverge == (agent->divergence_at != 0));
  return true;
}

void agent_clear(Agent *agent) {
  if (agent->plan && agent->controller->clear) {
    agent->controller->clear(agent);
  }
  free(agent->plan);
  agent->plan = NULL;
}

void agent_start(const Agent *agent, State *state, const GivenNetwork *given) {
  if (!agent->controller->start) {
    return;
  }
  void *scratch =
      __builtin_alloca_with_align(agent->start_scratch_size + 1, (size_t)8 * STATE_ALIGNMENT);
  agent->controller->start(agent, state, given, scratch);
  if (agent_has_diverged(agent, state)) {
    state->status = EPISODE_TERMINATED;
  }
}

void agent_refresh(const Agent *agent, State *state) {
  if (agent->controller->refresh) {
    agent->controller->refresh(agent, state);
  }
}

double agent_cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  return agent->controller->cost ? agent->controller->cost(agent, state, ticks, training) : 0;
}
