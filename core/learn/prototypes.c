#include "learn/prototypes.h"

#include <string.h>

// Further than any prototype in use can be.
static const float free_square = 1e12f;

static void measure(const Prototypes *prototypes, size_t feature) {
  size_t stride = lanes_padded(prototypes->features);
  float square = 0;
  for (size_t input = 0; input < prototypes->inputs; input++) {
    float weight = prototypes->weights[input * stride + feature];
    square += weight * weight;
  }
  prototypes->squares[feature] = square > 0 ? square : free_square;
}

// The same sums as measure's, but along the rows.
void prototypes_refresh(const Prototypes *prototypes) {
  size_t stride = lanes_padded(prototypes->features);
  float *squares = memset(prototypes->squares, 0, stride * sizeof *squares);
  for (size_t input = 0; input < prototypes->inputs; input++) {
    const float *weights = prototypes->weights + input * stride;
#pragma omp simd
    for (size_t feature = 0; feature < stride; feature++) {
      squares[feature] += weights[feature] * weights[feature];
    }
  }
  for (size_t feature = 0; feature < stride; feature++) {
    squares[feature] = squares[feature] > 0 ? squares[feature] : free_square;
  }
}

size_t prototypes_first_free(const Prototypes *prototypes) {
  size_t feature = 0;
  while (feature < prototypes->features && prototypes->squares[feature] != free_square) {
    feature++;
  }
  return feature;
}

void prototypes_learn(const Prototypes *prototypes, size_t feature, const float *input,
                      float rate) {
  size_t stride = lanes_padded(prototypes->features);
  for (size_t row = 0; row < prototypes->inputs; row++) {
    float *weight = &prototypes->weights[row * stride + feature];
    *weight = unless_tiny(*weight + rate * (input[row] - *weight));
  }
  measure(prototypes, feature);
}
