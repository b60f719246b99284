#include "maze/layers/decoder.h"

#include "maze/layers/weights.h"

#include <string.h>

enum { CODE_MAX = 101 };

// Bounds the one tick that trains, in products of a sample, a pass and a weight.
static const double batch_work_max = 1e9;
static const float not_yet_trained = -1;

#define ROW(member, type) PARAM(DecoderLayer, member, type)

const Param decoder_params[] = {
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
  const DecoderLayer *decoder = model->plan;
  return (double)decoder->batch_passes * (decoder->buffer_size + 3 * BATCH_TILE) *
         (double)(model->crumbs.sensors + 3) * (decoder->layer.features + 3);
}

bool decoder_prepare(MazeModel *model, Error *error) {
  DecoderLayer *decoder = model->plan;
  settings_read(&model->base.spec.settings, decoder_params, decoder);
  decoder->autoencoder_rate = unless_tiny(decoder->autoencoder_rate);
  if (batch_work(model) > batch_work_max) {
    return FAIL(error, ERROR_LIMIT, "params.features",
                "one batch would take about %.2g steps (batch_passes x buffer_size x crumb sensors "
                "x features), and the limit is %.0g",
                batch_work(model), batch_work_max);
  }
  size_t inputs = model->crumbs.sensors;
  size_t samples = (size_t)decoder->buffer_size;
  decoder->decoder_biases_at =
      weights_add(model, "decoder_biases", 0, inputs, AUTOENCODER_WEIGHT_MAX);
  decoder->buffer_error_at = field_add(
      model, (Field){"buffer_error", FIELD_F32, .low = (double)not_yet_trained, .high = 1});
  decoder->buffer_at =
      field_add(model, (Field){"buffer", FIELD_U8, .columns = samples * inputs, .high = CODE_MAX});
  model->base.scratch_size = batch_size(inputs, (size_t)decoder->layer.features, samples);
  for (int32_t code = 1; code <= CODE_MAX; code++) {
    decoder->levels[code] = (float)(code - 1) / 100;
  }
  return true;
}

static Autoencoder autoencoder(const MazeModel *model, const MazeState *state) {
  const DecoderLayer *decoder = model->plan;
  Autoencoder coder = features_encoder(model, state);
  coder.decoder_biases = floats_at(state, decoder->decoder_biases_at);
  return coder;
}

void decoder_start(const MazeModel *model, MazeState *state) {
  const DecoderLayer *decoder = model->plan;
  Random random = random_stream((uint64_t)state->base.seed, "decoder biases");
  weights_draw(floats_at(state, decoder->decoder_biases_at), model->crumbs.sensors,
               decoder->layer.output.initial_weight, &random);
  *floats_at(state, decoder->buffer_error_at) = not_yet_trained;
}

void decoder_refresh(const MazeModel *model, MazeState *state) {
  Autoencoder coder = autoencoder(model, state);
  weights_tidy(coder.decoder_biases, coder.inputs, AUTOENCODER_WEIGHT_MAX);
}

// A third of the samples repeat the one before, and are trained on together with it.
static Batch gather_batch(const MazeModel *model, const MazeState *state, void *scratch) {
  const DecoderLayer *decoder = model->plan;
  size_t inputs = model->crumbs.sensors;
  Batch batch = batch_start(scratch, inputs, (size_t)decoder->layer.features);
  const uint8_t *sample = bytes_at(state, decoder->buffer_at);
  const uint8_t *end = sample + (size_t)decoder->buffer_size * inputs;
  while (sample < end) {
    size_t repeats = 1;
    while (sample + repeats * inputs < end &&
           memcmp(sample, sample + repeats * inputs, inputs) == 0) {
      repeats++;
    }
    if (sample[0] != 0) {
      batch_add(&batch, sample, decoder->levels, repeats);
    }
    sample += repeats * inputs;
  }
  return batch;
}

static void train(const MazeModel *model, MazeState *state, void *scratch) {
  const DecoderLayer *decoder = model->plan;
  Autoencoder coder = autoencoder(model, state);
  Batch batch = gather_batch(model, state, scratch);
  float rate = decoder->autoencoder_rate;
  Training training = {rate, decoder->learn_biases ? rate : 0, decoder->batch_passes};
  *floats_at(state, decoder->buffer_error_at) =
      decoder->layer.kernels->train(&coder, &batch, training);
}

static void record(const MazeModel *model, MazeState *state, const float *crumbs, uint32_t tick) {
  const DecoderLayer *decoder = model->plan;
  size_t inputs = model->crumbs.sensors;
  uint8_t *sample =
      bytes_at(state, decoder->buffer_at) + tick % (uint32_t)decoder->buffer_size * inputs;
#pragma omp simd
  for (size_t input = 0; input < inputs; input++) {
    sample[input] = (uint8_t)(int32_t)(crumbs[input] * 100 + 1.5f);
  }
}

void decoder_learn(const MazeModel *model, MazeState *state, const Move *move) {
  const DecoderLayer *decoder = model->plan;
  uint32_t tick = (uint32_t)move->tick; // training is shorter than 2^32 ticks
  record(model, state, move->sensed + model->crumbs_in_sensed, tick);
  if (tick % (uint32_t)decoder->batch_interval == 0) {
    train(model, state, move->scratch);
  }
}

double decoder_cost(const MazeModel *model, const MazeState *state, int64_t training) {
  const DecoderLayer *decoder = model->plan;
  int64_t batches =
      (state->base.episode_tick % decoder->batch_interval + training) / decoder->batch_interval;
  static const double per_work[] = {
      [SIMD_BASELINE] = 0.1, [SIMD_AVX2] = 0.05, [SIMD_AVX512] = 0.03};
  bool outgrows_caches = model->crumbs.sensors * (size_t)decoder->layer.features > 100000;
  double batch = (outgrows_caches ? 2 : 1) * per_work[model->base.simd] * batch_work(model) +
                 0.5 * decoder->buffer_size * (double)model->crumbs.sensors;
  return (double)batches * batch;
}

void decoder_reconstruct(const MazeModel *model, const MazeState *state, Reconstruction *result) {
  const DecoderLayer *decoder = model->plan;
  if (!decoder->buffer_at) {
    return;
  }
  Autoencoder coder = autoencoder(model, state);
  float features[FEATURES_MAX];
  features_encode(model, state, sensed_now(model, state), features);
  result->count = coder.inputs;
  for (size_t input = 0; input < coder.inputs; input++) {
    result->inputs[input] = sensed_now(model, state)[model->crumbs_in_sensed + input];
    result->rebuilt[input] = autoencoder_decode(&coder, features, input);
  }
}

void decoder_write_buffer_error(Sink *sink, const Model *model, const State *state) {
  const DecoderLayer *decoder = maze_model(model)->plan;
  float error = decoder->buffer_at ? *floats_at(maze_state(state), decoder->buffer_error_at)
                                   : not_yet_trained;
  if (error < 0) {
    sink_word(sink, NULL);
  } else {
    sink_real(sink, error);
  }
}
