// The functions of world.h that must know of a model's schedule.
#include "base/random.h"
#include "base/stages.h"

#include <assert.h>
#include <string.h>

Model *model_create(const Spec *spec, Simd simd, Error *error) {
  if (spec->schedule) {
    return stages_create(spec, simd, error);
  }
  return spec->world->model_create(spec, simd, error);
}

void model_clear(Model *model) {
  stages_clear(model);
  agent_clear(&model->agent);
}

void episode_start(const Model *model, State *state, uint64_t seed, const State *weights_from) {
  if (!weights_from) {
    episode_start_given(model, state, seed, NULL);
    return;
  }
  // What a diverged controller had learned would only make it diverge again.
  bool is_usable = !agent_has_diverged(&model->agent, weights_from);
  GivenNetwork given = {weights_from};
  for (size_t i = 0; i < model->layout.count; i++) {
    given.is_given[i] = is_usable && model->layout.fields[i].learned;
  }
  episode_start_given(model, state, seed, &given);
}

void episode_start_given(const Model *model, State *state, uint64_t seed,
                         const GivenNetwork *given) {
  assert(!given || given->values != state);
  const Layout *layout = &model->layout;
  memset(state, 0, layout->size);
  state->seed = (int64_t)seed;
  model->spec.world->start(model, state, given);
  if (given && !model->spec.controller->takes_given) {
    for (size_t i = 0; i < layout->count; i++) {
      if (given->is_given[i]) {
        field_copy(&layout->fields[i], state, &layout->fields[i], given->values);
      }
    }
    // This cannot fail: the robot is where the world has just put it, and the values are in range.
    Error unused;
    model->spec.world->refresh(model, state, &unused);
  }
  if (model->stages) {
    stages_arrive(model->stages, state);
  }
}

uint64_t episode_next_seed(const State *state) {
  return seed_derive((uint64_t)state->seed, "next episode");
}

void readout_write(const Readout *readout, Sink *sink, const Model *model, const State *state) {
  readout->write(sink, model_now(model, state), state);
}
