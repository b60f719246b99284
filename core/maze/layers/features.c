#include "maze/layers/features.h"

#include "maze/layers/weights.h"

#include <string.h>

const char *const feature_source_words[] = {"autoencoder", "random", "raw", NULL};

const Param feature_params[] = {
    {PARAM(FeatureLayer, features, PARAM_INTEGER), 7, 1, FEATURES_MAX,
     .meaning = "Neurons between the crumb sensors and the output."},
    {0},
};

void encoder_prepare(MazeModel *model) {
  FeatureLayer *layer = model->plan;
  size_t features = (size_t)layer->features;
  size_t inputs = model->crumbs.sensors;
  layer->kernels = SIMD_PICK(model->base.simd, autoencoder_kernels);
  layer->weights_at =
      weights_add(model, "encoder_weights", inputs, features, AUTOENCODER_WEIGHT_MAX);
  layer->biases_at = weights_add(model, "encoder_biases", 0, features, AUTOENCODER_WEIGHT_MAX);
}

bool features_prepare(MazeModel *model, Error *error) {
  (void)error;
  FeatureLayer *layer = model->plan;
  settings_read(&model->base.spec.settings, feature_params, layer);
  output_prepare(model, (size_t)layer->features, "feature_weights");
  encoder_prepare(model);
  return true;
}

Autoencoder features_encoder(const MazeModel *model, const MazeState *state) {
  const FeatureLayer *layer = model->plan;
  return (Autoencoder){model->crumbs.sensors, (size_t)layer->features,
                       floats_at(state, layer->weights_at), floats_at(state, layer->biases_at)};
}

void features_start(const MazeModel *model, MazeState *state) {
  const FeatureLayer *layer = model->plan;
  output_start(model, state);
  Random random = random_stream((uint64_t)state->base.seed, "encoder weights");
  Autoencoder coder = features_encoder(model, state);
  float limit = layer->output.initial_weight;
  for (size_t input = 0; input < coder.inputs; input++) {
    weights_draw(coder.weights + input * lanes_padded(coder.features), coder.features, limit,
                 &random);
  }
  weights_draw(coder.encoder_biases, coder.features, limit, &random);
}

void features_refresh(const MazeModel *model, MazeState *state) {
  Autoencoder coder = features_encoder(model, state);
  weights_tidy(coder.weights, coder.inputs * lanes_padded(coder.features), AUTOENCODER_WEIGHT_MAX);
  weights_tidy(coder.encoder_biases, coder.features, AUTOENCODER_WEIGHT_MAX);
  output_refresh(model, state);
}

void features_encode(const MazeModel *model, const MazeState *state, const float *sensed,
                     float *features) {
  const FeatureLayer *layer = model->plan;
  Autoencoder coder = features_encoder(model, state);
  layer->kernels->encode(&coder, sensed + model->crumbs_in_sensed, features);
}

typedef struct {
  _Alignas(STATE_ALIGNMENT) float values[RAYS_MAX + FEATURES_MAX];
} Inputs;

static const float *gather(const MazeModel *model, const MazeState *state, const float *sensed,
                           Inputs *inputs) {
  memcpy(inputs->values, sensed, model->crumbs_in_sensed * sizeof *sensed);
  features_encode(model, state, sensed, inputs->values + model->crumbs_in_sensed);
  return inputs->values;
}

float features_steer(const MazeModel *model, const MazeState *state) {
  Inputs inputs;
  return output_activate(model, state, gather(model, state, sensed_now(model, state), &inputs));
}

void features_learn(const MazeModel *model, MazeState *state, const Move *move) {
  if (output_learns_from(move)) {
    Inputs inputs;
    output_adapt(model, state, move, gather(model, state, move->sensed, &inputs));
  }
}

double features_cost(const MazeModel *model, const MazeState *state, int64_t ticks,
                     int64_t training) {
  const FeatureLayer *layer = model->plan;
  size_t weights = (model->crumbs.sensors + 8) * lanes_padded((size_t)layer->features);
  double per_weight = layer->features > WIDE_FEATURES ? 0.015 : 0.03; // a wide one skips zeros
  return output_cost(model, state, ticks, training) + per_weight * (double)ticks * (double)weights;
}

void features_write(Sink *sink, const Model *base, const State *state) {
  const MazeModel *model = maze_model(base);
  const FeatureLayer *layer = model->plan;
  float features[FEATURES_MAX];
  features_encode(model, maze_state(state), sensed_now(model, maze_state(state)), features);
  sink_reals(sink, features, (size_t)layer->features);
}
