// The memory that models, states and histories hold, against the daemon's limit.
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
  atomic_size_t used;
  size_t limit;
} Budget;

// For memory that cannot be done without.
static inline void budget_charge(Budget *budget, size_t bytes) {
  atomic_fetch_add(&budget->used, bytes);
}

static inline void budget_refund(Budget *budget, size_t bytes) {
  atomic_fetch_sub(&budget->used, bytes);
}

static inline bool budget_claim(Budget *budget, size_t bytes, Error *error) {
  if (atomic_fetch_add(&budget->used, bytes) + bytes <= budget->limit) {
    return true;
  }
  budget_refund(budget, bytes);
  return FAIL(error, ERROR_LIMIT, "", "sessions may hold %zu MiB of memory, and this would pass it",
              budget->limit >> 20);
}

// When idle sessions and unused models should give way.
static inline bool budget_is_tight(Budget *budget) {
  return atomic_load(&budget->used) > budget->limit / 4 * 3;
}
