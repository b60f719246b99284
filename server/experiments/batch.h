// A batch is some trials of one condition, which workers run a slice at a time. Nothing that comes
// of it depends on its size or on its slices.
#pragma once

#include "experiments/rows.h"
#include "scheduler/scratch.h"

// A condition and its model, which the first of its batches to run makes for the others.
typedef struct Stage Stage;

// Holds and releases are for one thread alone.
Stage *stage_create(const Plan *plan, size_t condition, Simd simd);
Stage *stage_hold(Stage *stage);
void stage_release(Stage *stage); // NULL is fine

typedef struct {
  size_t condition;
  int64_t first_trial, stride, count;
  // How many run side by side, in the world's lanes. Only at 1 can a slice end within an episode.
  int64_t width;
} Portion;

// Starts as zeros, and keeps its memory from one use to the next.
typedef struct {
  Portion portion;
  Stage *stage;
  int64_t finished;     // trials
  int64_t episode;      // of those that are under way, from 1; 0 when none is
  uint64_t nanoseconds; // of processor time that it has taken
  Scratch memory;
  Tally *tally;
  State **states;
  Csv rows;
} Batch;

// Takes a hold on the stage.
void batch_assign(Batch *batch, Stage *stage, Portion portion);
// Runs for about `nanoseconds`, or to the batch's end.
bool batch_advance(Batch *batch, double nanoseconds, Scratch *scratch, Error *error);
void batch_free(Batch *batch);

static inline bool batch_is_finished(const Batch *batch) {
  return batch->finished == batch->portion.count;
}

// Begins the next episode of a chain, as session.reset does with keep_weights.
void episode_continue(const Model *model, State *state, State *spare);
