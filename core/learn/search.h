// Searches of arrays that are padded to whole blocks.
#pragma once

#include "base/maths.h"
#include "learn/lanes.h"

// `count` is a multiple of LANES. The least of none is infinite.
static inline void lanes_least_by_lane(const float *restrict values, size_t count,
                                       float *restrict least) {
#pragma omp simd
  for (size_t lane = 0; lane < LANES; lane++) {
    least[lane] = INFINITY;
  }
  for (size_t block = 0; block < count; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      least[lane] = lesser(values[block + lane], least[lane]);
    }
  }
}

static inline float lanes_least(const float *values, size_t count) {
  float least[LANES];
  lanes_least_by_lane(values, count, least);
  float quarters[4];
#pragma omp simd
  for (int i = 0; i < 4; i++) {
    quarters[i] = lesser(lesser(least[i], least[i + 8]), lesser(least[i + 4], least[i + 12]));
  }
  return lesser(lesser(quarters[0], quarters[2]), lesser(quarters[1], quarters[3]));
}

// The first place of a value that is known to be there.
static inline size_t lanes_find(const float *values, float value) {
  size_t place = 0;
  for (int32_t matches = 0; matches == 0; place += LANES) {
#pragma GCC unroll 1 // unrolled, it is no longer a loop that gcc can vectorise
    for (size_t lane = 0; lane < LANES; lane++) {
      matches += values[place + lane] == value;
    }
  }
  place -= LANES;
  while (values[place] != value) {
    place++;
  }
  return place;
}
