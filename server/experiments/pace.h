// How to cut a condition's trials into batches, by what they cost.
#pragma once

#include "experiments/batch.h"

typedef struct {
  double episode_nanoseconds; // by the world's estimate, for an episode that runs its full time
  double trial_nanoseconds;
  size_t state_bytes;
} Pace;

// This makes the condition's model, and so checks it.
bool pace_measure(const Plan *plan, size_t condition, Simd simd, Pace *pace, Error *error);

// How long a task may keep a worker.
double pace_slice(bool among_sessions);
// Sets the portion's `count` and `together`. `left` trials remain of the condition, and each thread
// has about `left_each` to go in all.
void pace_portion(const Plan *plan, const Pace *pace, bool among_sessions, int64_t left,
                  int64_t left_each, Portion *portion);
