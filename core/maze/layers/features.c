#include "maze/layers/features.h"

#include "maze/layers/weights.h"

#include <string.h>

const char *const feature_source_words[] = {"autoencoder", "random", "raw", NULL};

const Param feature_params[] = {
    {PARAM(FeatureLayer, features, PARAM_INTEGER), 7, 1, FEATURES_MAX,
     .meaning = "Neurons between the crumb sensors and the output."},
    {0},
};

void encoder_prepare(Agent *agent) {
  FeatureLayer *layer = agent->plan;
  size_t features = (size_t)layer->features;
  size_t inputs = crumb_sensors(agent).count;
  layer->kernels = SIMD_PICK(agent->simd, autoencoder_kernels);
  layer->weights_at =
      weights_add(agent, "encoder_weights", inputs, features, AUTOENCODER_WEIGHT_MAX);
  layer->biases_at = weights_add(agent, "encoder_biases", 0, features, AUTOENCODER_WEIGHT_MAX);
}

bool features_prepare(Agent *agent, Error *error) {
  (void)error;
  FeatureLayer *layer = agent->plan;
  settings_read(agent->settings, feature_params, layer);
  output_prepare(agent, (size_t)layer->features, "feature_weights");
  encoder_prepare(agent);
  return true;
}

Autoencoder features_encoder(const Agent *agent, const State *state) {
  const FeatureLayer *layer = agent->plan;
  return (Autoencoder){crumb_sensors(agent).count, (size_t)layer->features,
                       floats_at(state, layer->weights_at), floats_at(state, layer->biases_at)};
}

void features_start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  const FeatureLayer *layer = agent->plan;
  output_start(agent, state, given, scratch);
  Random random = random_stream((uint64_t)state->seed, "encoder weights");
  Autoencoder coder = features_encoder(agent, state);
  float limit = layer->output.initial_weight;
  for (size_t input = 0; input < coder.inputs; input++) {
    weights_draw(coder.weights + input * lanes_padded(coder.features), coder.features, limit,
                 &random);
  }
  weights_draw(coder.encoder_biases, coder.features, limit, &random);
}

void features_refresh(const Agent *agent, State *state) {
  Autoencoder coder = features_encoder(agent, state);
  weights_tidy(coder.weights, coder.inputs * lanes_padded(coder.features), AUTOENCODER_WEIGHT_MAX);
  weights_tidy(coder.encoder_biases, coder.features, AUTOENCODER_WEIGHT_MAX);
  output_refresh(agent, state);
}

void features_encode(const Agent *agent, const State *state, const float *observation,
                     float *features) {
  const FeatureLayer *layer = agent->plan;
  Autoencoder coder = features_encoder(agent, state);
  layer->kernels->encode(&coder, observation + crumb_sensors(agent).first, features);
}

typedef struct {
  _Alignas(STATE_ALIGNMENT) float values[RAYS_MAX + FEATURES_MAX];
} Inputs;

static const float *gather(const Agent *agent, const State *state, const float *observation,
                           Inputs *inputs) {
  memcpy(inputs->values, observation, crumb_sensors(agent).first * sizeof *observation);
  features_encode(agent, state, observation, inputs->values + crumb_sensors(agent).first);
  return inputs->values;
}

bool features_act(const Agent *agent, State *state, const float *observation, float *action,
                  void *scratch) {
  (void)scratch;
  Inputs inputs;
  *action = output_activate(agent, state, gather(agent, state, observation, &inputs));
  return true;
}

bool features_learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  (void)scratch;
  if (output_learns_from(step)) {
    Inputs inputs;
    output_adapt(agent, state, step, gather(agent, state, step->observation, &inputs));
  }
  return true;
}

double features_cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  const FeatureLayer *layer = agent->plan;
  size_t weights = (crumb_sensors(agent).count + 8) * lanes_padded((size_t)layer->features);
  double per_weight = layer->features > WIDE_FEATURES ? 0.015 : 0.03; // a wide one skips zeros
  return output_cost(agent, state, ticks, training) + per_weight * (double)ticks * (double)weights;
}

void features_write(Sink *sink, const Model *model, const State *state) {
  const Agent *agent = &model->agent;
  const FeatureLayer *layer = agent->plan;
  float features[FEATURES_MAX];
  features_encode(agent, state, agent_observation(agent, state), features);
  sink_reals(sink, features, (size_t)layer->features);
}
