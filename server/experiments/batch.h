// A batch is some neighbouring trials, which workers run a slice at a time. Nothing that comes of
// it depends on its size or on its slices.
#pragma once

#include "base/engine.h"
#include "experiments/prepared.h"
#include "scheduler/scratch.h"

// Some trials of one condition.
typedef struct {
  size_t condition;
  int64_t first_trial, stride, count;
  int64_t width; // how many are under way at once, to fill the world's lanes; at most `count`
} Portion;

enum { BATCH_PORTIONS_MAX = 64 };

// Starts as zeros, and keeps its memory from one use to the next.
typedef struct {
  Portion portions[BATCH_PORTIONS_MAX];
  PreparedCondition *conditions[BATCH_PORTIONS_MAX]; // each held until its portion is finished
  size_t count, current;
  Scratch tallies; // one for each portion
  Csv rows;

  // The trials under way stand in a ring, oldest first. As the one at the front ends, the next
  // begins at the back, so rows come in order and the lanes stay full.
  struct Ring {
    // The list is stored twice in a row, so that it can be read from any front without wrapping.
    // NULL between portions.
    Rollout **rollouts;
    double *earlier_rewards; // with curves: what each has earned up to its last point
    State *spare;
    int64_t front;
    int64_t episode;  // of the front's trial, from 0
    int64_t finished; // trials
    int64_t arrived;  // with curves: how many, from the front, have reached their next point
  } ring;
  Scratch memory;
} Batch;

void batch_empty(Batch *batch);
// Before it has run. Takes a hold on the condition.
void batch_include(Batch *batch, PreparedCondition *prepared, Portion portion);
// Runs for about `nanoseconds`, or to the batch's end.
bool batch_advance(Batch *batch, double nanoseconds, Scratch *scratch, Error *error);
void batch_free(Batch *batch);

static inline bool batch_is_finished(const Batch *batch) {
  return batch->current == batch->count;
}

// Begins the next episode of a chain, as session.reset does with keep_weights.
void episode_continue(const Model *model, State *state, State *spare);
