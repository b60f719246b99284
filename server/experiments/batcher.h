// Cuts a run's trials into batches, in order, by what they cost. None of it changes a result.
#pragma once

#include "experiments/batch.h"

typedef struct {
  double nanoseconds; // by the world's estimate, if it runs its full time
  size_t width;       // how many are best run together
  size_t batch_bytes; // the most that a batch of them holds, with its model and its rows
} TrialCost;

// This makes the condition's model, and so checks it.
bool trial_cost_find(const Plan *plan, size_t condition, Simd simd, TrialCost *cost, Error *error);

typedef struct {
  const Plan *plan;
  Shard shard;
  Simd simd;
  size_t threads;
  TrialCost *costs;            // for each condition
  int64_t done;                // trials that are in batches, or were run before
  PreparedCondition *prepared; // of the last of them; starts as NULL
} Batcher;

// The most memory that one of its batches holds, roughly.
size_t batcher_batch_bytes(const Batcher *batcher);
// Empties the batch, and gives it the next trials. Some must be left.
bool batcher_fill(Batcher *batcher, Batch *batch, Error *error);
