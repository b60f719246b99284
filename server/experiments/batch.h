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
  int64_t width; // how many are under way at once, to fill the world's lanes; at most `count`
} Portion;

// The trials under way stand in a ring, oldest first. As the one at the front ends, the next begins
// at the back, so rows come in order and the lanes stay full. A batch starts as zeros, and keeps
// its memory from one use to the next.
typedef struct {
  Portion portion;
  Stage *stage;
  int64_t finished; // trials
  State **ring;     // twice over, so that it is one run from any front
  int64_t front;
  int64_t episode; // of the front's trial, from 0
  State *spare;
  Tally *tally;
  Scratch memory;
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
