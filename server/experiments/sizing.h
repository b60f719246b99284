// How to cut a condition's trials into batches, by what they cost. None of it changes a result.
#pragma once

#include "experiments/batch.h"

typedef struct {
  double episode_nanoseconds; // by the world's estimate, for an episode that runs its full time
  double trial_nanoseconds;
  size_t state_bytes;
} TrialCost;

// This makes the condition's model, and so checks it.
bool trial_cost_find(const Plan *plan, size_t condition, Simd simd, TrialCost *cost, Error *error);

// Starts with `gain` at zero.
typedef struct {
  bool among_sessions;
  // Lanes and early ends make trials that run together this many times quicker than estimated.
  double gain;
  const Variant *gain_of;
} Sizing;

// How long a task may keep a worker.
double sizing_slice(const Sizing *sizing);
// Sets the portion's `count` and `width`. `left` trials remain of the condition, and each thread
// has about `left_each` to go in all.
void sizing_choose(Sizing *sizing, const Plan *plan, const TrialCost *cost, int64_t left,
                   int64_t left_each, Portion *portion);
void sizing_learn(Sizing *sizing, const Plan *plan, const TrialCost *cost, const Batch *finished);
