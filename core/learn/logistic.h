// The logistic function as a ratio of polynomials, fitted for the least worst error, which is 3e-5.
#pragma once

#include "base/maths.h"

// Any further, and the ratio would pass 1/2. They are out of the compiler's sight, since gcc makes
// a clamp to known constants into nine instructions in place of two.
extern const float logistic_limits[2];

// logistic(x) - 1/2. It is exactly odd, so it favours neither left nor right.
static inline float logistic_centred(float x) {
  x = clamp(x, logistic_limits[0], logistic_limits[1]);
  float x2 = x * x;
  return x * (322.76217f + x2 * (8.14149248f + x2 * 0.0127285417f)) /
         (1291.36696f + x2 * (139.956159f + x2));
}

static inline float logistic(float x) {
  return 0.5f + logistic_centred(x);
}
