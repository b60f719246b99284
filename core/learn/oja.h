// Oja's rule, from "Simplified neuron model as a principal component analyzer": Hebbian growth with
// a decay that bounds it. Under a given output y, a weight settles at E[x y] / E[y y].
#pragma once

// The weight after one step. A silent input counts as 1e-20, so that its weights decay to that and
// not into subnormal numbers, which are slow.
static inline float oja_step(float weight, float input, float output, float rate) {
  return weight + rate * output * ((input + 1e-20f) - output * weight);
}
