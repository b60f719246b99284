// One output neuron whose weights follow a modulated Hebbian rule.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"

// A weight changes by step * (input_gain * input - input_shift), and stays within +-cap. `step` is
// the product of the learning rate, the modulation and the output.
typedef struct {
  float input_gain, input_shift, cap;
} HebbRule;

// `count` is a multiple of LANES, and inputs that are only padding are zero.
typedef struct {
  // 2 * logistic(weights . inputs) - 1
  float (*output)(const float *weights, const float *inputs, size_t count);
  void (*learn)(float *weights, const float *inputs, size_t count, const HebbRule *rule,
                float step);
} HebbKernels;

SIMD_DECLARE(const HebbKernels, hebb_kernels);
