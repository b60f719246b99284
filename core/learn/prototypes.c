#include "learn/prototypes.h"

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

void prototypes_refresh(const Prototypes *prototypes) {
  for (size_t feature = 0; feature < lanes_padded(prototypes->features); feature++) {
    measure(prototypes, feature);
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
