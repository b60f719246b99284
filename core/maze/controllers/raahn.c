// The real-time autoencoder-augmented Hebbian network: the features are an autoencoder's, trained
// at intervals on the latest samples of the crumb sensors.
#include "maze/controller.h"
#include "maze/layers/features.h"
#include "maze/layers/weights.h"

#include <string.h>

typedef struct {
  FeatureLayer layer;
  float autoencoder_rate;
  int32_t buffer_size, batch_interval, batch_passes;
  bool learn_biases;

  size_t decoder_biases_at, buffer_error_at;
  // The sample of tick t is row t % buffer_size, a byte for each sensor: its hundredths plus one. A
  // row of zeros is so empty, as all are in a session forked from another controller.
  size_t buffer_at;
  float levels[256]; // the activation that each of those bytes stands for
} Raahn;

enum { CODE_MAX = 101 };

// Bounds the one tick that trains, in products of a sample, a pass and a weight.
static const double batch_work_max = 1e9;
static const float not_yet_trained = -1;

#define ROW(member, type) PARAM(Raahn, member, type)

static const Param params[] = {
    {ROW(autoencoder_rate, PARAM_REAL), 0.001, 0, 1000, .live = true,
     .meaning = "The autoencoder's learning rate."},
    {ROW(buffer_size, PARAM_INTEGER), 1600, 1, 50000, .unit = "ticks",
     .meaning = "How many of the latest samples the autoencoder trains on."},
    {ROW(batch_interval, PARAM_INTEGER), 800, 1, 1e9, .live = true, .unit = "ticks",
     .meaning = "How often the autoencoder trains."},
    {ROW(batch_passes, PARAM_INTEGER), 10, 1, 1000, .live = true,
     .meaning = "Passes over the buffer each time. A pass applies its changes at its end."},
    {ROW(learn_biases, PARAM_BOOLEAN), true, .live = true, .source = SOURCE_CHANGED,
     .meaning = "Whether the decoder's biases learn. The paper gives a rule for weights alone, "
                "which is false."},
    {0},
};

// A logistic costs about as much as three weights, and ending a pass as much as three tiles.
static double batch_work(const MazeModel *model) {
  const Raahn *raahn = model->plan;
  return (double)raahn->batch_passes * (raahn->buffer_size + 3 * BATCH_TILE) *
         (double)(model->crumbs.sensors + 3) * (raahn->layer.features + 3);
}

static bool prepare(MazeModel *model, Error *error) {
  Raahn *raahn = model->plan;
  settings_read(&model->base.spec.settings, params, raahn);
  raahn->autoencoder_rate = unless_tiny(raahn->autoencoder_rate);
  if (!features_prepare(model, error)) {
    return false;
  }
  if (batch_work(model) > batch_work_max) {
    return FAIL(error, ERROR_LIMIT, "params.features",
                "one batch would take about %.2g steps (batch_passes x buffer_size x crumb sensors "
                "x features), and the limit is %.0g",
                batch_work(model), batch_work_max);
  }
  size_t inputs = model->crumbs.sensors;
  size_t samples = (size_t)raahn->buffer_size;
  Layout *layout = &model->base.layout;
  raahn->decoder_biases_at = reserve_floats(model, inputs);
  raahn->buffer_error_at = layout_reserve(layout, sizeof(float));
  raahn->buffer_at = layout_reserve(layout, samples * inputs);
  weights_add(model, "decoder_biases", raahn->decoder_biases_at, 0, inputs, AUTOENCODER_WEIGHT_MAX);
  layout_add(layout, (Field){"buffer_error", FIELD_F32, raahn->buffer_error_at,
                             .low = (double)not_yet_trained, .high = 1});
  layout_add(layout,
             (Field){"buffer", FIELD_U8, raahn->buffer_at, samples * inputs, .high = CODE_MAX});
  model->base.scratch_size = batch_size(inputs, (size_t)raahn->layer.features, samples);
  for (int32_t code = 1; code <= CODE_MAX; code++) {
    raahn->levels[code] = (float)(code - 1) / 100;
  }
  return true;
}

static Autoencoder autoencoder(const MazeModel *model, const MazeState *state) {
  const Raahn *raahn = model->plan;
  Autoencoder coder = features_encoder(model, state);
  coder.decoder_biases = floats_at(state, raahn->decoder_biases_at);
  return coder;
}

static void start(const MazeModel *model, MazeState *state) {
  const Raahn *raahn = model->plan;
  features_start(model, state);
  Random random = random_stream((uint64_t)state->base.seed, "decoder biases");
  weights_draw(floats_at(state, raahn->decoder_biases_at), model->crumbs.sensors,
               raahn->layer.output.initial_weight, &random);
  *floats_at(state, raahn->buffer_error_at) = not_yet_trained;
}

static void refresh(const MazeModel *model, MazeState *state) {
  Autoencoder coder = autoencoder(model, state);
  weights_tidy(coder.decoder_biases, coder.inputs, AUTOENCODER_WEIGHT_MAX);
  features_refresh(model, state);
}

// A third of the samples repeat the one before, and are trained on together with it.
static Batch gather_batch(const MazeModel *model, const MazeState *state, void *scratch) {
  const Raahn *raahn = model->plan;
  size_t inputs = model->crumbs.sensors;
  Batch batch = batch_start(scratch, inputs, (size_t)raahn->layer.features);
  const uint8_t *sample = bytes_at(state, raahn->buffer_at);
  const uint8_t *end = sample + (size_t)raahn->buffer_size * inputs;
  while (sample < end) {
    size_t repeats = 1;
    while (sample + repeats * inputs < end &&
           memcmp(sample, sample + repeats * inputs, inputs) == 0) {
      repeats++;
    }
    if (sample[0] != 0) {
      batch_add(&batch, sample, raahn->levels, repeats);
    }
    sample += repeats * inputs;
  }
  return batch;
}

static void train(const MazeModel *model, MazeState *state, void *scratch) {
  const Raahn *raahn = model->plan;
  Autoencoder coder = autoencoder(model, state);
  Batch batch = gather_batch(model, state, scratch);
  float rate = raahn->autoencoder_rate;
  Training training = {rate, raahn->learn_biases ? rate : 0, raahn->batch_passes};
  *floats_at(state, raahn->buffer_error_at) = raahn->layer.kernels->train(&coder, &batch, training);
}

static void record(const MazeModel *model, MazeState *state, const float *crumbs, uint32_t tick) {
  const Raahn *raahn = model->plan;
  size_t inputs = model->crumbs.sensors;
  uint8_t *sample =
      bytes_at(state, raahn->buffer_at) + tick % (uint32_t)raahn->buffer_size * inputs;
#pragma omp simd
  for (size_t input = 0; input < inputs; input++) {
    sample[input] = (uint8_t)(int32_t)(crumbs[input] * 100 + 1.5f);
  }
}

static void learn(const MazeModel *model, MazeState *state, const Move *move, void *scratch) {
  const Raahn *raahn = model->plan;
  if (!move->training) {
    return;
  }
  features_learn(model, state, move, scratch);
  uint32_t tick = (uint32_t)move->tick; // training is shorter than 2^32 ticks
  record(model, state, move->sensed + model->crumbs_in_sensed, tick);
  if (tick % (uint32_t)raahn->batch_interval == 0) {
    train(model, state, scratch);
  }
}

static double cost(const MazeModel *model, const MazeState *state, int64_t ticks,
                   int64_t training) {
  const Raahn *raahn = model->plan;
  int64_t batches =
      (state->base.episode_tick % raahn->batch_interval + training) / raahn->batch_interval;
  static const double per_work[] = {
      [SIMD_BASELINE] = 0.1, [SIMD_AVX2] = 0.05, [SIMD_AVX512] = 0.03};
  double batch = per_work[model->base.simd] * batch_work(model) +
                 0.5 * raahn->buffer_size * (double)model->crumbs.sensors;
  return features_cost(model, state, ticks, training) + (double)batches * batch;
}

// Returns the mean absolute error.
static float reconstruct(const MazeModel *model, const MazeState *state, float *reconstruction) {
  Autoencoder coder = autoencoder(model, state);
  float features[FEATURES_MAX];
  features_encode(model, state, sensed_now(model, state), features);
  const float *inputs = sensed_now(model, state) + model->crumbs_in_sensed;
  float error = 0;
  for (size_t input = 0; input < coder.inputs; input++) {
    reconstruction[input] = autoencoder_decode(&coder, features, input);
    error += fabsf(inputs[input] - reconstruction[input]);
  }
  return error / (float)coder.inputs;
}

static void write_reconstruction(Sink *sink, const Model *model, const State *state) {
  float reconstruction[CRUMB_RINGS * CRUMB_SLICES_MAX];
  reconstruct(maze_model(model), maze_state(state), reconstruction);
  sink_reals(sink, reconstruction, maze_model(model)->crumbs.sensors);
}

static void write_reconstruction_error(Sink *sink, const Model *model, const State *state) {
  float reconstruction[CRUMB_RINGS * CRUMB_SLICES_MAX];
  sink_real(sink, reconstruct(maze_model(model), maze_state(state), reconstruction));
}

static void write_buffer_error(Sink *sink, const Model *model, const State *state) {
  const Raahn *raahn = maze_model(model)->plan;
  float error = *floats_at(maze_state(state), raahn->buffer_error_at);
  if (error < 0) {
    sink_word(sink, NULL);
  } else {
    sink_real(sink, error);
  }
}

static const Readout readouts[] = {
    FEATURES_READOUT,
    {"reconstruction", write_reconstruction, 0,
     "The crumb sensors as the autoencoder rebuilds them from its features."},
    {"reconstruction_error", write_reconstruction_error, 0,
     "The mean absolute difference between that and the crumb sensors."},
    {"buffer_error", write_buffer_error, READOUT_MEASURE,
     "The same over the whole buffer, in the latest pass of training; null before the first."},
    {0},
};

const MazeController maze_raahn = {
    .base = {.name = "raahn",
             .summary = "Hebbian learning from the rangefinders and from features of the crumb "
                        "sensors, which an autoencoder learns at the same time.",
             .params = (const Param *const[]){feature_params, params, output_params, NULL},
             .readouts = readouts},
    .needs_crumbs = true,
    .plan_size = sizeof(Raahn),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .steer = features_steer,
    .learn = learn,
    .cost = cost,
};
