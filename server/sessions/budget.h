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

// budget_charge counts the bytes even past the limit, and budget_claim fails there. In these three,
// `budget` may be NULL.
void budget_charge(Budget *budget, size_t bytes);
void budget_refund(Budget *budget, size_t bytes);
bool budget_claim(Budget *budget, size_t bytes, Error *error);
// For memory that counts against a user's quota, but has its own limit in the daemon.
void budget_count_own(Budget *budget, ptrdiff_t change);

// Whether to free what can be loaded or made again, such as idle sessions and unused models.
bool budget_is_tight(const Budget *budget);
// Whether this user is the reason that memory is tight, and so should be the one to lose history.
bool budget_is_overused(const Budget *budget);
