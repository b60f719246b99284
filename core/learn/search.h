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
  size_t block = 0;
  for (; block + 4 * LANES <= count; block += 4 * LANES) { // a tree, for a shorter chain
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      const float *at = values + block + lane;
      least[lane] = lesser(lesser(lesser(at[0], at[LANES]), lesser(at[2 * LANES], at[3 * LANES])),
                           least[lane]);
    }
  }
  for (; block < count; block += LANES) {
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

// The first place of a value that is known to be there. Stopping at it would cost more than it
// saves.
static inline size_t lanes_find(const float *values, size_t count, float value) {
  int32_t first = INT32_MAX;
  for (int32_t place = 0; place < (int32_t)count; place++) {
    int32_t found = place | (values[place] == value ? 0 : INT32_MAX);
    first = found < first ? found : first;
  }
  return (size_t)first;
}
