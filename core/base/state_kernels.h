// The passes over a whole state, which want the widest vectors. Only state.c calls them.
#pragma once

#include "base/state.h"

typedef struct {
  double least, most;
} Extremes;

typedef struct {
  uint64_t (*hash)(const Layout *layout, const State *state);
  // Of a field's values. If any is NaN, so is one of the two.
  Extremes (*extremes)(const Field *field, const State *state);
} StateKernels;

SIMD_DECLARE(const StateKernels, state_kernels);
