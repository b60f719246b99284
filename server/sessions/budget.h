// The memory that models, states and histories hold: a user's against their quota, and all users'
// against the daemon's limit.
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct Budget {
  atomic_size_t used, limit;
  struct Budget *whole; // that this is a part of, or NULL
} Budget;

// For memory that cannot be done without.
static inline void budget_charge(Budget *budget, size_t bytes) {
  for (; budget; budget = budget->whole) {
    atomic_fetch_add(&budget->used, bytes);
  }
}

static inline void budget_refund(Budget *budget, size_t bytes) {
  for (; budget; budget = budget->whole) {
    atomic_fetch_sub(&budget->used, bytes);
  }
}

static inline bool budget_claim(Budget *budget, size_t bytes, Error *error) {
  budget_charge(budget, bytes);
  const Budget *passed = budget;
  while (passed && passed->used <= passed->limit) {
    passed = passed->whole;
  }
  if (!passed) {
    return true;
  }
  budget_refund(budget, bytes);
  return FAIL(error, ERROR_LIMIT, "", "%s %zu MiB of memory, and this would pass it",
              passed->whole ? "the user's quota is" : "sessions may hold", passed->limit >> 20);
}

// When idle sessions and unused models should give way.
static inline bool budget_is_tight(const Budget *budget) {
  while (budget && budget->used <= budget->limit / 4 * 3) {
    budget = budget->whole;
  }
  return budget != NULL;
}
