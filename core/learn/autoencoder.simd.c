#include "learn/autoencoder.h"

#include "learn/logistic.h"

#include <string.h>

// The same sums as encode's, along the rows of weights, where a zero input saves a whole row.
static void encode_wide(const Autoencoder *coder, const float *inputs, float *features) {
  enum { STRETCH = 32 * LANES };
  size_t stride = lanes_padded(coder->features);
  for (size_t first = 0; first < stride; first += STRETCH) {
    int count = (int)(stride - first < STRETCH ? stride - first : STRETCH);
    _Alignas(64) float sums[2][STRETCH];
    memcpy(sums[0], coder->encoder_biases + first, (size_t)count * sizeof(float));
    memset(sums[1], 0, (size_t)count * sizeof(float));
    for (size_t input = 0; input < coder->inputs; input++) {
      const float *weights = coder->weights + input * stride + first;
      float *sum = sums[(coder->inputs - input) % 2];
      float level = inputs[input];
      if (level != 0) {
#pragma omp simd
        for (int i = 0; i < count; i++) {
          sum[i] += weights[i] * level;
        }
      }
    }
    int left = (int)(coder->features - first);
#pragma omp simd
    for (int i = 0; i < count; i++) {
      features[first + i] = logistic(sums[0][i] + sums[1][i]) * (i < left ? 1.0f : 0.0f);
    }
  }
}

static void encode(const Autoencoder *coder, const float *inputs, float *features) {
  size_t stride = lanes_padded(coder->features);
  if (coder->features > WIDE_FEATURES) {
    encode_wide(coder, inputs, features);
    return;
  }
  for (size_t block = 0; block < stride; block += LANES) {
    // Two sums halve the chain of additions, whose length is what this takes.
    float even[LANES];
    float odd[LANES];
    const float *weights = coder->weights + block;
    size_t input = coder->inputs % 2;
    float first = input ? inputs[0] : 0;
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      even[lane] = coder->encoder_biases[block + lane];
      odd[lane] = weights[lane] * first;
    }
    for (; input < coder->inputs; input += 2) {
#pragma omp simd
      for (int lane = 0; lane < LANES; lane++) {
        even[lane] += weights[input * stride + lane] * inputs[input];
        odd[lane] += weights[(input + 1) * stride + lane] * inputs[input + 1];
      }
    }
    int left = (int)(coder->features - block);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      features[block + lane] = logistic(even[lane] + odd[lane]) * (lane < left ? 1.0f : 0.0f);
    }
  }
}

static inline size_t at_most(size_t count, size_t most) {
  return count < most ? count : most;
}

static inline void fill(float sums[BATCH_TILE], float bias) {
#pragma omp simd
  for (int lane = 0; lane < BATCH_TILE; lane++) {
    sums[lane] = bias;
  }
}

// Adds to one neuron's summed input, for every sample of a tile.
static inline void weigh(float *restrict sums, const BatchRow *restrict rows, size_t count,
                         const float *restrict weights, size_t stride) {
  for (size_t row = 0; row < count; row++) {
    float weight = weights[row * stride];
#pragma omp simd
    for (int lane = 0; lane < BATCH_TILE; lane++) {
      sums[lane] += weight * rows[row].lanes[lane];
    }
  }
}

static inline float across_tile(const float *lanes) {
  return (lanes[0] + lanes[LANES]) + (lanes[2 * LANES] + lanes[3 * LANES]);
}

static inline float products_across_tile(const float *a, const float *b) {
  return (a[0] * b[0] + a[LANES] * b[LANES]) +
         (a[2 * LANES] * b[2 * LANES] + a[3 * LANES] * b[3 * LANES]);
}

static void encode_tile(const Autoencoder *coder, const BatchRow *tile, BatchRow *features) {
  size_t stride = lanes_padded(coder->features);
  for (size_t feature = 0; feature < coder->features; feature++) {
    float sums[BATCH_TILE];
    fill(sums, coder->encoder_biases[feature]);
    weigh(sums, tile, coder->inputs, coder->weights + feature, stride);
#pragma omp simd
    for (int lane = 0; lane < BATCH_TILE; lane++) {
      features[feature].lanes[lane] = logistic(sums[lane]);
    }
  }
}

static inline void take_errors(float *errors, const float *sums, const float *inputs,
                               const float *repeats) {
#pragma omp simd
  for (int lane = 0; lane < BATCH_TILE; lane++) {
    errors[lane] = (inputs[lane] - logistic(sums[lane])) * repeats[lane];
  }
}

// Each of these needs every register, and is slower if it is inlined.
#define APART __attribute__((noinline)) static

APART void reconstruct_tile(const Autoencoder *coder, const BatchRow *tile, BatchRow *errors) {
  BatchRow *features = errors + coder->inputs;
  encode_tile(coder, tile, features);
  size_t stride = lanes_padded(coder->features);
  for (size_t input = 0; input < coder->inputs; input++) {
    float sums[BATCH_TILE];
    fill(sums, coder->decoder_biases[input]);
    weigh(sums, features, coder->features, coder->weights + input * stride, 1);
    take_errors(errors[input].lanes, sums, tile[input].lanes, tile[coder->inputs].lanes);
  }
}

// So many rows of features stay in the first cache while every input meets them.
enum { ROWS_AT_ONCE = 4 * LANES };

APART void reconstruct_wide_tile(const Autoencoder *coder, const BatchRow *tile, BatchRow *errors) {
  BatchRow *features = errors + coder->inputs;
  encode_tile(coder, tile, features);
  size_t stride = lanes_padded(coder->features);
  for (size_t input = 0; input < coder->inputs; input++) {
    fill(errors[input].lanes, coder->decoder_biases[input]);
  }
  for (size_t first = 0; first < coder->features; first += ROWS_AT_ONCE) {
    for (size_t input = 0; input < coder->inputs; input++) {
      weigh(errors[input].lanes, features + first, at_most(coder->features - first, ROWS_AT_ONCE),
            coder->weights + input * stride + first, 1);
    }
  }
  for (size_t input = 0; input < coder->inputs; input++) {
    float *sums = errors[input].lanes;
    take_errors(sums, sums, tile[input].lanes, tile[coder->inputs].lanes);
  }
}

static inline void add_products(float *restrict changes, const float *restrict error,
                                const BatchRow *restrict features, size_t count) {
  for (size_t feature = 0; feature < count; feature++, changes += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      changes[lane] += products_across_tile(error + lane, features[feature].lanes + lane);
    }
  }
}

// Of the features from `first`, and with the first of them the bias.
static inline void add_changes(const Autoencoder *coder, const BatchRow *errors, size_t input,
                               size_t first, size_t count, float *changes) {
  const float *error = errors[input].lanes;
  changes += input * (coder->features + 1) * LANES;
  add_products(changes + first * LANES, error, errors + coder->inputs + first, count);
  if (first == 0) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      changes[coder->features * LANES + lane] += across_tile(error + lane);
    }
  }
}

APART void add_tile_changes(const Autoencoder *coder, const Batch *batch) {
  const Autoencoder own = *coder;
  for (size_t input = 0; input < own.inputs; input++) {
    add_changes(&own, batch->errors, input, 0, own.features, batch->changes);
  }
}

APART void add_group_changes(const Autoencoder *coder, const Batch *batch, size_t tiles) {
  enum { FEATURES_AT_ONCE = ROWS_AT_ONCE / WIDE_GROUP };
  for (size_t first = 0; first < coder->features; first += FEATURES_AT_ONCE) {
    for (size_t input = 0; input < coder->inputs; input++) {
      for (size_t tile = 0; tile < tiles; tile++) {
        add_changes(coder, batch->errors + tile * (coder->inputs + coder->features), input, first,
                    at_most(coder->features - first, FEATURES_AT_ONCE), batch->changes);
      }
    }
  }
}

static float absolute_error(const BatchRow *errors, size_t inputs) {
  float sums[BATCH_TILE] = {0};
  for (size_t input = 0; input < inputs; input++) {
#pragma omp simd
    for (int lane = 0; lane < BATCH_TILE; lane++) {
      sums[lane] += fabsf(errors[input].lanes[lane]);
    }
  }
  for (int lane = 0; lane < LANES; lane++) {
    sums[lane] = across_tile(sums + lane);
  }
  return lanes_total(sums);
}

static void nudge(float *weight, float rate, const float changes[LANES]) {
  float moved = *weight + rate * lanes_total(changes);
  *weight = unless_tiny(clamp(moved, -AUTOENCODER_WEIGHT_MAX, AUTOENCODER_WEIGHT_MAX));
}

static void apply_changes(const Autoencoder *coder, const float *changes, Training training) {
  for (size_t input = 0; input < coder->inputs; input++) {
    float *weights = coder->weights + input * lanes_padded(coder->features);
    for (size_t feature = 0; feature < coder->features; feature++, changes += LANES) {
      nudge(&weights[feature], training.rate, changes);
    }
    nudge(&coder->decoder_biases[input], training.bias_rate, changes);
    changes += LANES;
  }
}

static float train(const Autoencoder *coder, const Batch *batch, Training training) {
  size_t tiles = (batch->count + BATCH_TILE - 1) / BATCH_TILE;
  size_t group = batch_group(coder->features);
  float error = 0;
  for (int32_t pass = 1; pass <= training.passes; pass++) {
    memset(batch->changes, 0, (size_t)((char *)batch->tiles - (char *)batch->changes));
    for (size_t first = 0; first < tiles; first += group) {
      size_t count = at_most(tiles - first, group);
      for (size_t i = 0; i < count; i++) {
        const BatchRow *tile = batch->tiles + (first + i) * (coder->inputs + 1);
        BatchRow *errors = batch->errors + i * (coder->inputs + coder->features);
        if (group > 1) {
          reconstruct_wide_tile(coder, tile, errors);
        } else {
          reconstruct_tile(coder, tile, errors);
        }
        error += pass == training.passes ? absolute_error(errors, coder->inputs) : 0;
      }
      if (group > 1) {
        add_group_changes(coder, batch, count);
      } else {
        add_tile_changes(coder, batch);
      }
    }
    apply_changes(coder, batch->changes, training);
  }
  return lesser(error / greater((float)(batch->total * coder->inputs), 1), 1);
}

const AutoencoderKernels SIMD_NAME(autoencoder_kernels) = {encode, train};
