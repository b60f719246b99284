// A winner-take-all autoencoder. Each feature's weights are a prototype of the input, and the
// nearest prototype is the reconstruction. Only that winner learns, by the same rule as any other
// autoencoder here: a weight changes by the rate times its input's reconstruction error.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"

enum { PROTOTYPE_INPUTS_MAX = 256 };

// A view of arrays that the caller owns, padded along the features to whole blocks. A feature whose
// weights are all zero is free, and wins only if all are.
typedef struct {
  size_t inputs, features;
  float *weights; // a row for each input
  float *squares; // a cache: each prototype's squared length
} Prototypes;

typedef struct {
  // Fills `gaps` with each prototype's squared distance from `input`, and returns the least.
  float (*compare)(const Prototypes *prototypes, const float *input, float *gaps);
  // The first prototype with that least gap.
  size_t (*winner)(const float *gaps, size_t count, float least);
  // Turns gaps into activations that add up to 1. `count` is a multiple of LANES.
  void (*compete)(float *gaps, size_t count, float least, float softness);
} PrototypeKernels;

SIMD_DECLARE(const PrototypeKernels, prototype_kernels);

// How active a rival is beside the winner: (1 - excess / softness)^16, and 0 once that is tiny.
static inline float rival_activation(float excess, float per_softness) {
  float root = 1 - excess * per_softness;
  root = root > 0.4f ? root : 0;
  float square = root * root;
  float fourth = square * square;
  return (fourth * fourth) * (fourth * fourth);
}

// Rebuilds the cache.
void prototypes_refresh(const Prototypes *prototypes);
// `features` if none is free.
size_t prototypes_first_free(const Prototypes *prototypes);
// Moves one prototype `rate` of the way to `input`.
void prototypes_learn(const Prototypes *prototypes, size_t feature, const float *input, float rate);
