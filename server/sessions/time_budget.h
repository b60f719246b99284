// Long work is done a slice at a time, so that no one call holds a thread.
#pragma once

#include "scheduler/scratch.h"

typedef enum { WORK_FAILED, WORK_UNFINISHED, WORK_DONE } Work;

typedef struct {
  Scratch *scratch;
  double left; // nanoseconds, by the worlds' own estimates
} TimeBudget;
