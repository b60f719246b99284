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

static bool holds_more_than_is_left(const Budget *part) {
  return part->used + part->whole->used > part->whole->limit;
}

// Whether the daemon is short of memory, and this user holds more than an equal share of it and
// more than is left.
static bool holds_unfair_share(const Budget *part) {
  const Budget *whole = part->whole;
  if (!whole || whole->used <= tight_level(whole)) {
    return false;
  }
  size_t parts = whole->parts_in_use;
  size_t share = tight_level(whole) / (parts > 0 ? parts : 1);
  return part->used > share && holds_more_than_is_left(part);
}

// Of the last eighth of the daemon's memory, a member may take only while they hold less than is
// left. So those who filled the rest are refused first, and something remains for everyone else.
static bool takes_reserve(const Budget *part) {
  const Budget *whole = part->whole;
  bool has_quota = part->limit != (size_t)INT64_MAX;
  if (!whole || !has_quota || whole->used <= whole->limit / 8 * 7) {
    return false;
  }
  return holds_more_than_is_left(part);
}

// The budget that is over its limit, or NULL.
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
  return FAIL(error, ERROR_LIMIT, "", "%s %zu MiB of memory, and this would need more",
              passed->whole ? "the user's quota is" : "all sessions together may use",
              passed->limit >> 20);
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
  return budget->used > tight_level(budget) || holds_unfair_share(budget);
}
