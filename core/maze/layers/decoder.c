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
     .meaning = "How many passes over the buffer the autoencoder makes each time that it trains. A "
                "pass applies its changes at its end."},
    {ROW(learn_biases, PARAM_BOOLEAN), true, .live = true, .source = SOURCE_CHANGED,
     .meaning = "Whether the decoder's biases learn. The paper gives a rule only for the weights; "
                "to follow it, set this to false."},
    {0},
};

// A logistic costs about as much as three weights, and ending a pass as much as three tiles.
static double batch_work(const Agent *agent) {
  const DecoderLayer *decoder = agent->plan;
  return (double)decoder->batch_passes * (decoder->buffer_size + 3 * BATCH_TILE) *
         (double)(crumb_sensors(agent).count + 3) * (decoder->layer.features + 3);
}

bool decoder_prepare(Agent *agent, Error *error) {
  DecoderLayer *decoder = agent->plan;
  settings_read(agent->settings, decoder_params, decoder);
  decoder->autoencoder_rate = unless_tiny(decoder->autoencoder_rate);
  if (batch_work(agent) > batch_work_max) {
    return FAIL(error, ERROR_LIMIT, "params.features",
                "one batch would take about %.2g steps (batch_passes x buffer_size x crumb sensors "
                "x features), and the limit is %.0g",
                batch_work(agent), batch_work_max);
  }
  size_t inputs = crumb_sensors(agent).count;
  size_t samples = (size_t)decoder->buffer_size;
  decoder->decoder_biases_at =
      weights_add(agent, "decoder_biases", 0, inputs, AUTOENCODER_WEIGHT_MAX);
  decoder->buffer_error_at = agent_add_field(
      agent, (Field){"buffer_error", FIELD_F32, .low = (double)not_yet_trained, .high = 1});
  decoder->buffer_at = agent_add_field(
      agent, (Field){"buffer", FIELD_U8, .columns = samples * inputs, .high = CODE_MAX});
  agent->scratch_size = batch_size(inputs, (size_t)decoder->layer.features, samples);
  for (int32_t code = 1; code <= CODE_MAX; code++) {
    decoder->levels[code] = (float)(code - 1) / 100;
  }
  return true;
}

static Autoencoder autoencoder(const Agent *agent, const State *state) {
  const DecoderLayer *decoder = agent->plan;
  Autoencoder coder = features_encoder(agent, state);
  coder.decoder_biases = floats_at(state, decoder->decoder_biases_at);
  return coder;
}

void decoder_start(const Agent *agent, State *state) {
  const DecoderLayer *decoder = agent->plan;
  Random random = random_stream((uint64_t)state->seed, "decoder biases");
  weights_draw(floats_at(state, decoder->decoder_biases_at), crumb_sensors(agent).count,
               decoder->layer.output.initial_weight, &random);
  *floats_at(state, decoder->buffer_error_at) = not_yet_trained;
}

void decoder_refresh(const Agent *agent, State *state) {
  Autoencoder coder = autoencoder(agent, state);
  weights_tidy(coder.decoder_biases, coder.inputs, AUTOENCODER_WEIGHT_MAX);
}

// A third of the samples repeat the one before, and are trained on together with it.
static Batch gather_batch(const Agent *agent, const State *state, void *scratch) {
  const DecoderLayer *decoder = agent->plan;
  size_t inputs = crumb_sensors(agent).count;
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

static void train(const Agent *agent, State *state, void *scratch) {
  const DecoderLayer *decoder = agent->plan;
  Autoencoder coder = autoencoder(agent, state);
  Batch batch = gather_batch(agent, state, scratch);
  float rate = decoder->autoencoder_rate;
  Training training = {rate, decoder->learn_biases ? rate : 0, decoder->batch_passes};
  *floats_at(state, decoder->buffer_error_at) =
      decoder->layer.kernels->train(&coder, &batch, training);
}

static void record(const Agent *agent, State *state, const float *crumbs, uint32_t tick) {
  const DecoderLayer *decoder = agent->plan;
  size_t inputs = crumb_sensors(agent).count;
  uint8_t *sample =
      bytes_at(state, decoder->buffer_at) + tick % (uint32_t)decoder->buffer_size * inputs;
#pragma omp simd
  for (size_t input = 0; input < inputs; input++) {
    sample[input] = (uint8_t)(int32_t)(crumbs[input] * 100 + 1.5f);
  }
}

void decoder_learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  const DecoderLayer *decoder = agent->plan;
  uint32_t tick = (uint32_t)step->tick + 1; // training is shorter than 2^32 ticks
  record(agent, state, step->observation + crumb_sensors(agent).first, tick);
  if (tick % (uint32_t)decoder->batch_interval == 0) {
    train(agent, state, scratch);
  }
}

double decoder_cost(const Agent *agent, const State *state, int64_t training) {
  const DecoderLayer *decoder = agent->plan;
  int64_t batches =
      (state->episode_tick % decoder->batch_interval + training) / decoder->batch_interval;
  static const double per_work[] = {
      [SIMD_BASELINE] = 0.1, [SIMD_AVX2] = 0.05, [SIMD_AVX512] = 0.03};
  bool outgrows_caches = crumb_sensors(agent).count * (size_t)decoder->layer.features > 100000;
  double batch = (outgrows_caches ? 2 : 1) * per_work[agent->simd] * batch_work(agent) +
                 0.5 * decoder->buffer_size * (double)crumb_sensors(agent).count;
  return (double)batches * batch;
}

void decoder_reconstruct(const Agent *agent, const State *state, Reconstruction *result) {
  const DecoderLayer *decoder = agent->plan;
  if (!decoder->buffer_at) {
    return;
  }
  Autoencoder coder = autoencoder(agent, state);
  float features[FEATURES_MAX];
  features_encode(agent, state, agent_observation(agent, state), features);
  result->count = coder.inputs;
  for (size_t input = 0; input < coder.inputs; input++) {
    result->inputs[input] = agent_observation(agent, state)[crumb_sensors(agent).first + input];
    result->rebuilt[input] = autoencoder_decode(&coder, features, input);
  }
}

void decoder_write_buffer_error(Sink *sink, const Model *model, const State *state) {
  const DecoderLayer *decoder = model->agent.plan;
  float error = decoder->buffer_at ? *floats_at(state, decoder->buffer_error_at) : not_yet_trained;
  if (error < 0) {
    sink_word(sink, NULL);
  } else {
    sink_real(sink, error);
  }
}
