// Oja's rule, from "Simplified neuron model as a principal component analyzer": Hebbian growth with
// a decay that bounds it. Under a given output y, a weight settles at E[x y] / E[y y].
#pragma once

#include <math.h>

// The weight after one step. One that has all but decayed becomes zero: subnormal numbers are slow,
// and machines differ in whether they flush them.
static inline float oja_step(float weight, float input, float output, float rate) {
  float next = weight + rate * output * (input - output * weight);
  return fabsf(next) < 1e-20f ? 0 : next;
}
