// How far a run has come, with the tallies of its trials so far: all that resuming, merging and
// summing up need. It covers only rows that are on disk already, and holds the checksums of the
// run's other files.
#pragma once

#include "experiments/block_sums.h"
#include "experiments/tally.h"

typedef struct {
  uint64_t form; // a hash of the columns and of the tallies' shape
  Shard shard;
  int64_t done;
  int64_t header_bytes; // of trials.csv
  void *tallies;

  // Zero where there is none: the file is not written yet, or the checkpoint is of format 1.
  uint64_t spec_checksum, summary_checksum;
  BlockSums rows;
} RunCheckpoint;

// A run that has done nothing.
bool checkpoint_start(RunCheckpoint *checkpoint, const Plan *plan, Shard shard, Error *error);
// `plan` is the folder's, or equal to it.
bool checkpoint_read(RunCheckpoint *checkpoint, const Plan *plan, const char *folder, Error *error);
bool checkpoint_write(const RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                      Error *error);
void checkpoint_clear(RunCheckpoint *checkpoint); // zeros are fine, and it leaves zeros

// The `done` of the folder's checkpoint, quickly and unchecked; -1 if it cannot be read.
int64_t checkpoint_peek(const char *folder);

// The name of the file of rows, for a plan that keeps them.
const char *rows_file_of(const Plan *plan);
// Its length.
int64_t checkpoint_rows_length(const RunCheckpoint *checkpoint, const Plan *plan);
// Fails with ERROR_STORAGE unless the rows' bytes from `from` up to `to` are as they were written.
bool checkpoint_check_rows(const RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                           int64_t from, int64_t to, Error *error);

// The text of the folder's SPEC_FILE or SUMMARY_FILE, for the caller to free. Fails with
// ERROR_STORAGE unless it is as it was written.
char *checkpoint_read_file(const char *folder, const char *name, size_t *length, Error *error);
