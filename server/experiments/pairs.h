// The differences of a paired experiment: each trial of a later variant, minus the first variant's
// trial with the same seed.
//
// The two trials of a pair run far apart, perhaps on two machines, and memory must not grow with
// the trials. So they meet in the rows. The first variant's rows come first in the file, and as a
// later row arrives, its partner is read back from there. A shard has no differences; its merge
// has.
#pragma once

#include "experiments/checkpoint.h"
#include "experiments/interval.h"

#include <stdio.h>

typedef struct {
  FILE *stream;
  char *line;
  size_t capacity;
  int64_t trial, seed; // of the row that was read last
  char *rest;          // that row, from its outcome on
} RowCursor;

typedef struct {
  const Plan *plan;
  RunCheckpoint *checkpoint;
  int64_t *offsets; // of each of the first variant's conditions in the rows
  RowCursor later, first;
  size_t condition;
  int64_t offset;     // where that condition's rows begin
  int64_t read;       // how many of them have been read; -1 until the cursors are placed
  int64_t first_left; // rows of its baseline that have not been read
} Pairs;

// Takes over two streams that read the same rows, either of which may be NULL for want of memory or
// descriptors. It must be closed even on failure.
bool pairs_open(Pairs *pairs, const Plan *plan, RunCheckpoint *checkpoint, FILE *one, FILE *other,
                Error *error);
// Adds to the checkpoint's tallies the differences of the rows that they count and that have none
// yet. Those rows must be readable. Unless `is_complete`, more may follow in the last condition.
bool pairs_catch_up(Pairs *pairs, bool is_complete, Error *error);
void pairs_close(Pairs *pairs); // zeros are fine

// Where a tally keeps the differences in an outcome, as a number from -1 to 1, and in a measure.
static inline size_t outcome_difference_at(const Plan *plan, size_t outcome) {
  return plan->first_difference + outcome;
}

static inline size_t measure_difference_at(const Plan *plan, size_t measure) {
  return plan->first_difference + plan->outcome_count + measure;
}

// The mean difference with its 95% interval. Each seed is in `repeats` of the pairs, which is 1
// unless conditions were pooled.
Estimate difference_estimate(const Moments *differences, double repeats);
