// Long work is done a slice at a time, so that no one call holds a thread.
#pragma once

#include "scheduler/scratch.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { SLICE_NANOSECONDS = 1000000 };

typedef enum { WORK_FAILED, WORK_UNFINISHED, WORK_DONE } Work;

// Work plans its slice by estimates, which it subtracts from `left`. An estimate can be far too
// low, so the slice also ends when the clock says so.
typedef struct {
  Scratch *scratch;
  double left;       // nanoseconds
  uint64_t deadline; // on CLOCK_MONOTONIC, in nanoseconds; 0 for none
} TimeBudget;

static inline TimeBudget time_budget_of_slice(Scratch *scratch, uint64_t now) {
  return (TimeBudget){scratch, SLICE_NANOSECONDS, now + SLICE_NANOSECONDS};
}

// The coarse clock is cheap enough to read at every tick. It is up to a few milliseconds behind, so
// it ends only a slice that has really overrun.
static inline bool time_budget_is_spent(const TimeBudget *time_budget) {
  if (time_budget->left <= 0) {
    return true;
  }
  if (time_budget->deadline == 0) {
    return false;
  }
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec >= time_budget->deadline;
}
