// The memory that models, states and histories hold: a user's against their quota, and all users'
// against the daemon's limit. Safe on any thread.
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct Budget {
  atomic_size_t used, limit;
  struct Budget *whole;       // that this is a part of, or NULL
  atomic_size_t parts_in_use; // that hold anything
} Budget;

// For memory that cannot be done without. In these three, `budget` may be NULL.
void budget_charge(Budget *budget, size_t bytes);
void budget_refund(Budget *budget, size_t bytes);
bool budget_claim(Budget *budget, size_t bytes, Error *error);
// For memory that counts against a user's quota, but has its own limit in the daemon.
void budget_count_own(Budget *budget, ptrdiff_t change);

// When whatever can be had again, such as idle sessions and unused models, should give way.
bool budget_is_tight(const Budget *budget);
// When memory is tight through this user's own use of it, so that it is they who must do without.
bool budget_is_overused(const Budget *budget);
