// How far a run has come, with the tallies of its trials so far: all that resuming, merging and
// summing up need. It covers only rows that are on disk already.
#pragma once

#include "experiments/tally.h"

typedef struct {
  uint64_t form; // a hash of the columns and of the tallies' shape
  Shard shard;
  int64_t done;
  int64_t header_bytes; // of trials.csv
  void *tallies;        // release it with free
} RunCheckpoint;

// A run that has done nothing.
bool checkpoint_start(RunCheckpoint *checkpoint, const Plan *plan, Shard shard, Error *error);
// `plan` is the folder's, or equal to it.
bool checkpoint_read(RunCheckpoint *checkpoint, const Plan *plan, const char *folder, Error *error);
// The `done` of the folder's checkpoint, quickly and unchecked; -1 if it cannot be read.
int64_t checkpoint_peek(const char *folder);
bool checkpoint_write(const RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                      Error *error);

// The length of trials.csv.
int64_t checkpoint_rows_length(const RunCheckpoint *checkpoint, const Plan *plan);
