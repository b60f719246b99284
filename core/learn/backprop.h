// An autoencoder with logistic features, tied weights and no biases, which learns by
// gradient descent on its squared error, as Bowren, Pugh and Stanley's does.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"

enum { BACKPROP_INPUTS_MAX = 1024, BACKPROP_FEATURES_MAX = 256 };

// A view of weights that the caller owns. Inputs lie across the lanes, padded with zeros.
typedef struct {
  size_t inputs, features;
  float *weights; // a row for each feature
} Backprop;

typedef struct {
  // Pads `features` with zeros.
  void (*encode)(const Backprop *coder, const float *inputs, float *features);
  void (*decode)(const Backprop *coder, const float *features, float *inputs);
  // One step for each two of `count` rows of samples, with their gradients added. Weights stay
  // within +-cap.
  void (*train)(const Backprop *coder, const float *samples, size_t count, float rate, float cap);
} BackpropKernels;

SIMD_DECLARE(const BackpropKernels, backprop_kernels);
