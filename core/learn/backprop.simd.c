#include "learn/backprop.h"

#include "learn/logistic.h"

#include <string.h>

// Each takes the padded width of a row, so that a constant one unrolls its loops.

// As lanes_dot, but for the sign of a zero, and a link shorter in the chain that a step waits on.
static inline float row_dot(const float *a, const float *b, size_t width) {
  float sums[LANES];
#pragma omp simd
  for (size_t lane = 0; lane < LANES; lane++) {
    sums[lane] = a[lane] * b[lane];
  }
  for (size_t block = LANES; block < width; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      sums[lane] += a[block + lane] * b[block + lane];
    }
  }
  return lanes_total(sums);
}

static inline void weigh(const Backprop *coder, size_t width, const float *inputs, float *sums) {
  memset(sums, 0, lanes_padded(coder->features) * sizeof *sums);
  for (size_t feature = 0; feature < coder->features; feature++) {
    sums[feature] = row_dot(coder->weights + feature * width, inputs, width);
  }
}

static inline void squash(float *sums, size_t count) {
  for (size_t vector = 0; vector < count; vector += SIMD_FLOATS) {
#pragma omp simd
    for (size_t i = vector; i < vector + SIMD_FLOATS; i++) {
      sums[i] = logistic(sums[i]);
    }
  }
}

// Padding is rebuilt as a half.
static inline void decode_at(const Backprop *coder, size_t width, const float *features,
                             float *inputs) {
  for (size_t block = 0; block < width; block += LANES) {
    float sums[LANES];
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      sums[lane] = coder->weights[block + lane] * features[0];
    }
    for (size_t feature = 1; feature < coder->features; feature++) {
      const float *weights = coder->weights + feature * width + block;
#pragma omp simd
      for (int lane = 0; lane < LANES; lane++) {
        sums[lane] += weights[lane] * features[feature];
      }
    }
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      inputs[block + lane] = logistic(sums[lane]);
    }
  }
}

typedef struct {
  _Alignas(64) float features[BACKPROP_FEATURES_MAX];
  _Alignas(64) float deltas[BACKPROP_INPUTS_MAX];
} Pass;

// From the reconstruction in `deltas`.
static inline void take_deltas(float *deltas, int inputs, int width, const float *sample,
                               float rate) {
#pragma omp simd
  for (int input = 0; input < width; input++) {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): decode_at fills the whole width
    float rebuilt = deltas[input];
    float own_rate = input < inputs ? rate : 0;
    deltas[input] = (own_rate * (sample[input] - rebuilt)) * (rebuilt * (1 - rebuilt));
  }
}

static inline float feature_delta(const Pass *pass, size_t feature, const float *weights,
                                  size_t width) {
  float activation = pass->features[feature];
  return row_dot(weights, pass->deltas, width) * (activation * (1 - activation));
}

// A step is one long chain of results, so a second sample beside the first costs little.
__attribute__((always_inline)) static inline void step(const Backprop *coder, size_t width,
                                                       const float *const samples[2],
                                                       const float rates[2], float cap) {
  Pass a;
  Pass b;
  weigh(coder, width, samples[0], a.features);
  weigh(coder, width, samples[1], b.features);
  squash(a.features, coder->features);
  squash(b.features, coder->features);
  decode_at(coder, width, a.features, a.deltas);
  decode_at(coder, width, b.features, b.deltas);
  take_deltas(a.deltas, (int)coder->inputs, (int)width, samples[0], rates[0]);
  take_deltas(b.deltas, (int)coder->inputs, (int)width, samples[1], rates[1]);
  const float *sample_a = samples[0];
  const float *sample_b = samples[1];
  for (size_t feature = 0; feature < coder->features; feature++) {
    float *weights = coder->weights + feature * width;
    float delta_a = feature_delta(&a, feature, weights, width);
    float delta_b = feature_delta(&b, feature, weights, width);
    float feature_a = a.features[feature];
    float feature_b = b.features[feature];
#pragma omp simd
    for (size_t input = 0; input < width; input++) {
      float decoding = a.deltas[input] * feature_a + b.deltas[input] * feature_b;
      float encoding = delta_a * sample_a[input] + delta_b * sample_b[input];
      weights[input] = clamp((weights[input] + decoding) + encoding, -cap, cap);
    }
  }
}

static void encode(const Backprop *coder, const float *inputs, float *features) {
  weigh(coder, lanes_padded(coder->inputs), inputs, features);
  for (size_t feature = 0; feature < coder->features; feature++) {
    features[feature] = logistic(features[feature]);
  }
}

static void decode(const Backprop *coder, const float *features, float *inputs) {
  decode_at(coder, lanes_padded(coder->inputs), features, inputs);
}

static void train(const Backprop *coder, const float *samples, size_t count, float rate,
                  float cap) {
  size_t width = lanes_padded(coder->inputs);
  for (size_t first = 0; first < count; first += 2) {
    bool paired = first + 1 < count;
    const float *pair[] = {samples + first * width, samples + (first + paired) * width};
    const float rates[] = {rate, paired ? rate : 0};
    if (width == LANES) {
      step(coder, LANES, pair, rates, cap);
    } else {
      step(coder, width, pair, rates, cap);
    }
  }
  float *weights = coder->weights;
#pragma omp simd
  for (size_t i = 0; i < coder->features * width; i++) {
    weights[i] = unless_tiny(weights[i]);
  }
}

const BackpropKernels SIMD_NAME(backprop_kernels) = {encode, decode, train};
