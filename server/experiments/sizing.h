// How to cut a condition's trials into batches, by what they cost. None of it changes a result.
#pragma once

#include "experiments/batch.h"

typedef struct {
  double nanoseconds; // by the world's estimate, if it runs its full time
  size_t width;       // how many are best run together
  size_t batch_bytes; // the most that a batch holds, with its model and its rows
} TrialCost;

// This makes the condition's model, and so checks it.
bool trial_cost_find(const Plan *plan, size_t condition, Simd simd, TrialCost *cost, Error *error);

// Small conditions share a batch, as far as they fit in this.
enum { BATCH_BYTES = 1 << 20 };

// What a batch can still take.
typedef struct {
  double width, trials, nanoseconds, bytes;
  bool is_empty;
} Room;

// `left` of a run's `total` trials are in no batch yet.
Room room_of_batch(int64_t total, int64_t left, size_t threads);
// Sets the portion's `count` and `width`, where `left` trials remain of its condition. Returns
// false if they are better left to the next batch.
bool room_take(Room *room, const TrialCost *cost, int64_t left, Portion *portion);
