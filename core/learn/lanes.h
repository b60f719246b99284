// Kernels work on blocks of LANES floats whatever the hardware's width, which fixes the order of
// every sum. Their arrays are padded to whole blocks.
#pragma once

#include <math.h>
#include <stddef.h>

enum { LANES = 16 };

static inline size_t lanes_padded(size_t count) {
  return (count + LANES - 1) / LANES * LANES;
}

// Adds halves, which is the order that vector hardware favours.
static inline float lanes_total(const float lanes[LANES]) {
  float quarters[4];
#pragma omp simd
  for (int i = 0; i < 4; i++) {
    quarters[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
  }
  return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

// `count` is a multiple of LANES.
static inline float lanes_dot(const float *a, const float *b, size_t count) {
  float sums[LANES] = {0};
  for (size_t block = 0; block < count; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      sums[lane] += a[block + lane] * b[block + lane];
    }
  }
  return lanes_total(sums);
}

// Zero in place of a value so small that its products would be subnormal, and so slow.
static inline float unless_tiny(float value) {
  return fabsf(value) < 0x1p-24f ? 0 : value;
}
