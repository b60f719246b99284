// How to cut a condition's trials into batches, by what they cost. None of it changes a result.
#pragma once

#include "experiments/batch.h"

typedef struct {
  double nanoseconds; // by the world's estimate, if it runs its full time
  size_t width;       // how many are best run together
} TrialCost;

// This makes the condition's model, and so checks it.
bool trial_cost_find(const Plan *plan, size_t condition, Simd simd, TrialCost *cost, Error *error);

// The states under way in a batch stay within a processor's own cache, unless one alone is larger.
enum { BATCH_STATE_BYTES = 1 << 20 };

// Sets the portion's `count` and `width`. `left` trials remain of the condition, and `share` is one
// thread's part of the whole run.
void portion_size(Portion *portion, const TrialCost *cost, int64_t left, int64_t share);
