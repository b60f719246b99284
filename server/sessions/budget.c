#include "sessions/budget.h"

#include <assert.h>
#include <stdint.h>

void budget_count_own(Budget *budget, ptrdiff_t change) {
  size_t before = atomic_fetch_add(&budget->used, (size_t)change);
  size_t after = before + (size_t)change;
  assert(change >= 0 || after < before);
  if (budget->whole && before == 0 && after > 0) {
    budget->whole->parts_in_use++;
  } else if (budget->whole && before > 0 && after == 0) {
    budget->whole->parts_in_use--;
  }
}

void budget_charge(Budget *budget, size_t bytes) {
  for (; budget; budget = budget->whole) {
    budget_count_own(budget, (ptrdiff_t)bytes);
  }
}

void budget_refund(Budget *budget, size_t bytes) {
  for (; budget; budget = budget->whole) {
    budget_count_own(budget, -(ptrdiff_t)bytes);
  }
}

static size_t tight_level(const Budget *budget) {
  return budget->limit / 4 * 3;
}

// Whether the part holds more than its equal share of a tight whole, and more than is left of it.
static bool crowds_others(const Budget *part) {
  const Budget *whole = part->whole;
  if (!whole || whole->used <= tight_level(whole)) {
    return false;
  }
  size_t parts = whole->parts_in_use;
  size_t share = tight_level(whole) / (parts > 0 ? parts : 1);
  return part->used > share && part->used + whole->used > whole->limit;
}

// The last sixteenth of the daemon's memory is kept for the members who did not fill the rest.
static bool takes_reserve(const Budget *part) {
  bool has_quota = part->limit != (size_t)INT64_MAX;
  return has_quota && crowds_others(part) && part->whole->used > part->whole->limit / 16 * 15;
}

// The budget that has been passed, or NULL.
static const Budget *find_passed(const Budget *budget) {
  for (; budget; budget = budget->whole) {
    if (budget->used > budget->limit) {
      return budget;
    }
    if (takes_reserve(budget)) {
      return budget->whole;
    }
  }
  return NULL;
}

bool budget_claim(Budget *budget, size_t bytes, Error *error) {
  budget_charge(budget, bytes);
  const Budget *passed = find_passed(budget);
  if (!passed) {
    return true;
  }
  budget_refund(budget, bytes);
  return FAIL(error, ERROR_LIMIT, "", "%s %zu MiB of memory, and this would pass it",
              passed->whole ? "the user's quota is" : "sessions may hold", passed->limit >> 20);
}

bool budget_is_tight(const Budget *budget) {
  for (; budget; budget = budget->whole) {
    if (budget->used > tight_level(budget)) {
      return true;
    }
  }
  return false;
}

bool budget_is_overused(const Budget *budget) {
  return budget->used > tight_level(budget) || crowds_others(budget);
}
