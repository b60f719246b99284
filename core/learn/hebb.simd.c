#include "learn/hebb.h"

#include "learn/logistic.h"

static float output(const float *weights, const float *inputs, size_t count) {
  return 2 * logistic_centred(lanes_dot(weights, inputs, count));
}

static void learn(float *weights, const float *inputs, size_t count, const HebbRule *rule,
                  float step) {
  HebbRule own = *rule;
  for (size_t block = 0; block < count; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      float change = step * (own.input_gain * inputs[block + lane] - own.input_shift);
      weights[block + lane] = unless_tiny(clamp(weights[block + lane] + change, -own.cap, own.cap));
    }
  }
}

const HebbKernels SIMD_NAME(hebb_kernels) = {output, learn};
