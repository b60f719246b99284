#include "learn/autoencoder.h"

#include "learn/logistic.h"

#include <string.h>

static void encode(const Autoencoder *coder, const float *inputs, float *features) {
  size_t stride = lanes_padded(coder->features);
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

// One neuron's summed input, for every sample of a tile.
static inline void weigh(float sums[BATCH_TILE], float bias, const BatchRow *rows, size_t count,
                         const float *weights, size_t stride) {
#pragma omp simd
  for (int lane = 0; lane < BATCH_TILE; lane++) {
    sums[lane] = bias;
  }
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

static void reconstruct_tile(const Autoencoder *coder, const BatchRow *tile, BatchRow *features,
                             BatchRow *errors) {
  size_t stride = lanes_padded(coder->features);
  for (size_t feature = 0; feature < coder->features; feature++) {
    float sums[BATCH_TILE];
    weigh(sums, coder->encoder_biases[feature], tile, coder->inputs, coder->weights + feature,
          stride);
#pragma omp simd
    for (int lane = 0; lane < BATCH_TILE; lane++) {
      features[feature].lanes[lane] = logistic(sums[lane]);
    }
  }
  const float *repeats = tile[coder->inputs].lanes;
  for (size_t input = 0; input < coder->inputs; input++) {
    float sums[BATCH_TILE];
    weigh(sums, coder->decoder_biases[input], features, coder->features,
          coder->weights + input * stride, 1);
#pragma omp simd
    for (int lane = 0; lane < BATCH_TILE; lane++) {
      errors[input].lanes[lane] = (tile[input].lanes[lane] - logistic(sums[lane])) * repeats[lane];
    }
  }
}

static void add_changes(const Autoencoder *coder, const BatchRow *restrict features,
                        const BatchRow *restrict errors, float *restrict changes) {
  for (size_t input = 0; input < coder->inputs; input++) {
    const float *error = errors[input].lanes;
    for (size_t feature = 0; feature < coder->features; feature++, changes += LANES) {
#pragma omp simd
      for (int lane = 0; lane < LANES; lane++) {
        changes[lane] += products_across_tile(error + lane, features[feature].lanes + lane);
      }
    }
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      changes[lane] += across_tile(error + lane);
    }
    changes += LANES;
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
  BatchRow *features = batch->errors + coder->inputs;
  float error = 0;
  for (int32_t pass = 1; pass <= training.passes; pass++) {
    memset(batch->changes, 0, (size_t)((char *)batch->tiles - (char *)batch->changes));
    const BatchRow *tile = batch->tiles;
    for (size_t done = 0; done < batch->count; done += BATCH_TILE, tile += coder->inputs + 1) {
      reconstruct_tile(coder, tile, features, batch->errors);
      add_changes(coder, features, batch->errors, batch->changes);
      if (pass == training.passes) {
        error += absolute_error(batch->errors, coder->inputs);
      }
    }
    apply_changes(coder, batch->changes, training);
  }
  return lesser(error / greater((float)(batch->total * coder->inputs), 1), 1);
}

const AutoencoderKernels SIMD_NAME(autoencoder_kernels) = {encode, train};
