#include "base/interleave.h"

#include "base/vector.h"

// Shuffles that take elements from two vectors in turn: from their first halves, or their second.
#if defined(__AVX512F__)
#define FIRST_HALVES 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define SECOND_HALVES 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif defined(__AVX2__)
#define FIRST_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define SECOND_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#else
#define FIRST_HALVES 0, 4, 1, 5
#define SECOND_HALVES 2, 6, 3, 7
#endif

// Shuffling the two halves of a square of n x n values together, log2(n) times, transposes it.
static inline void transpose(Floats square[SIMD_FLOATS]) {
#pragma GCC unroll 4
  for (size_t round = 1; round < SIMD_FLOATS; round *= 2) {
    Floats shuffled[SIMD_FLOATS];
#pragma GCC unroll 8
    for (size_t i = 0; i < SIMD_FLOATS / 2; i++) {
      shuffled[2 * i] =
          __builtin_shufflevector(square[i], square[i + SIMD_FLOATS / 2], FIRST_HALVES);
      shuffled[2 * i + 1] =
          __builtin_shufflevector(square[i], square[i + SIMD_FLOATS / 2], SECOND_HALVES);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < SIMD_FLOATS; i++) {
      square[i] = shuffled[i];
    }
  }
}

void SIMD_NAME(interleave)(float *lanes, const float *const rows[AGENT_LANES], size_t count) {
  for (size_t first = 0; first < count; first += SIMD_FLOATS) {
    for (size_t lane = 0; lane < AGENT_LANES; lane += SIMD_FLOATS) {
      Floats square[SIMD_FLOATS];
#pragma GCC unroll 16
      for (size_t i = 0; i < SIMD_FLOATS; i++) {
        square[i] = load(rows[lane + i] + first);
      }
      transpose(square);
#pragma GCC unroll 16
      for (size_t i = 0; i < SIMD_FLOATS; i++) {
        save(lanes + (first + i) * AGENT_LANES + lane, square[i]);
      }
    }
  }
}
