#include "learn/delta.h"

#include "base/maths.h"

static float sum(const float *weights, const float *inputs, size_t count) {
  return lanes_dot(weights, inputs, count);
}

static void learn(float *weights, float *traces, const float *inputs, size_t count,
                  DeltaStep step) {
  float per_trace = unless_tiny(step.rate * step.signal);
  float per_input = unless_tiny(step.rate * step.output);
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    float trace = clamp(step.fade * traces[i] + inputs[i], -DELTA_TRACE_MAX, DELTA_TRACE_MAX);
    float weight = weights[i] + (per_trace * trace - per_input * inputs[i]);
    traces[i] = unless_tiny(trace);
    weights[i] = unless_tiny(clamp(weight, -DELTA_WEIGHT_MAX, DELTA_WEIGHT_MAX));
  }
}

static void normalise(float *inputs, const float *means, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    inputs[i] -= means[i];
  }
  float scale = 1 / sqrtf(lanes_dot(inputs, inputs, count) + 1e-6f);
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    inputs[i] *= scale;
  }
}

static void average(float *means, const float *inputs, size_t count, float rate) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    means[i] = unless_tiny(means[i] + rate * (inputs[i] - means[i]));
  }
}

const DeltaKernels SIMD_NAME(delta_kernels) = {sum, learn, normalise, average};
