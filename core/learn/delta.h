// One linear neuron that learns by the delta rule, with an eligibility trace on each weight.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"

enum { DELTA_WEIGHT_MAX = 1000, DELTA_TRACE_MAX = 1000000 };

// Each trace fades and takes in its input. Its weight then changes by
//   rate * (signal * trace - output * input),
// so that the output comes to foretell the fading sum of the signals that follow.
typedef struct {
  float rate, fade, signal, output;
} DeltaStep;

// `count` is a multiple of LANES, and inputs that are only padding are zero.
typedef struct {
  float (*sum)(const float *weights, const float *inputs, size_t count);
  void (*learn)(float *weights, float *traces, const float *inputs, size_t count, DeltaStep step);
  // Takes the means from the inputs, and scales what is left to a length of 1.
  void (*normalise)(float *inputs, const float *means, size_t count);
  // Moves each mean `rate` of the way to its input.
  void (*average)(float *means, const float *inputs, size_t count, float rate);
} DeltaKernels;

SIMD_DECLARE(const DeltaKernels, delta_kernels);
