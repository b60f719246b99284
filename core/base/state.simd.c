#include "base/state_kernels.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t hash(const Layout *layout, const State *state) {
  uint8_t saved[4096];
  if (layout->saved_size <=
      sizeof saved) { // a stream of short pieces would cost more than this copy
    state_save(layout, state, saved);
    return XXH3_64bits(saved, layout->saved_size);
  }
  XXH3_state_t hasher;
  XXH3_INITSTATE(&hasher);
  XXH3_64bits_reset(&hasher);
  for (const StateRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
    if (run->spacing > 1) {
      for (size_t i = 0; i < run->rows * run->size / 4; i++) {
        XXH3_64bits_update(&hasher, (const char *)state + run_offset(run, i), 4);
      }
      continue;
    }
    for (size_t row = 0; row < run->rows; row++) {
      XXH3_64bits_update(&hasher, (const char *)state + run->offset + row * run->stride, run->size);
    }
  }
  return XXH3_64bits_digest(&hasher);
}

// Swaps a float's bits with an integer that has the same order, in which a NaN is past an infinity.
static inline int32_t reordered(int32_t bits) {
  return bits < 0 ? bits ^ INT32_MAX : bits;
}

static inline int32_t rank_of(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return reordered(bits);
}

static inline float float_of_rank(int32_t rank) {
  float value;
  memcpy(&value, &(int32_t){reordered(rank)}, sizeof value);
  return value;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and functions
#define RETURN_EXTREMES(Type, Rank, to_rank, from_rank)                                            \
  do {                                                                                             \
    const Type *values = (const Type *)((const char *)state + field->offset);                      \
    Rank least = to_rank(values[0]);                                                               \
    Rank most = least;                                                                             \
    for (size_t row = 0; row < field_rows(field); row++, values += field_stride(field)) {          \
      for (size_t column = 0; column < field_columns(field); column++) {                           \
        Rank rank = to_rank(values[column]);                                                       \
        least = rank < least ? rank : least;                                                       \
        most = rank > most ? rank : most;                                                          \
      }                                                                                            \
    }                                                                                              \
    return (Extremes){(double)from_rank(least), (double)from_rank(most)};                          \
  } while (0)
// NOLINTEND(bugprone-macro-parentheses)

static Extremes extremes(const Field *field, const State *state) {
  switch (field->type) {
  case FIELD_U8:
    RETURN_EXTREMES(uint8_t, uint8_t, , );
  case FIELD_I32:
    RETURN_EXTREMES(int32_t, int32_t, , );
  case FIELD_U32:
    RETURN_EXTREMES(uint32_t, uint32_t, , );
  case FIELD_I64:
    RETURN_EXTREMES(int64_t, int64_t, , );
  default:
    RETURN_EXTREMES(float, int32_t, rank_of, float_of_rank);
  }
}

const StateKernels SIMD_NAME(state_kernels) = {hash, extremes};
