// The folder that a run writes. One thread at a time may use it.
#pragma once

#include "experiments/checkpoint.h"
#include "experiments/files.h"
#include "experiments/pairs.h"
#include "experiments/paths.h"

typedef struct {
  const Plan *plan;
  const char *folder; // NULL until it is open
  int lock;           // a descriptor
  FILE *rows;
  RunCheckpoint checkpoint;
  uint64_t next_save; // on uv_hrtime's clock
  Pairs pairs;        // zeros, unless the run is paired and whole
  Paths *paths;
  bool finished; // still so once it is closed
  StreamBuffer rows_buffer;
} RunOutput;

// Takes up an unfinished run of the same plan and shard, or begins one. Anything else in the way is
// an ERROR_CONFLICT, unless `overwrite`. It must be closed even on failure.
bool output_open(RunOutput *output, const Plan *plan, const char *folder, Shard shard,
                 bool overwrite, Error *error);
// Rows come in the plan's order, each before the tally that counts it.
bool output_add_rows(RunOutput *output, Piece rows, Error *error);
void output_add_tally(RunOutput *output, size_t condition, const Tally *tally);
// Makes all that was added survive a crash.
bool output_save(RunOutput *output, Error *error);
// About once a second, or more seldom where that would slow the run.
bool output_save_if_due(RunOutput *output, Error *error);
// Goes on for about `nanoseconds` with the report's paths. Once it has them all, it writes the
// report and the summary, and sets `finished`.
bool output_finish(RunOutput *output, Simd simd, double nanoseconds, Scratch *scratch,
                   Error *error);
void output_close(RunOutput *output);

// Removes a run's files, and leaves any others.
bool output_remove(const char *folder, Error *error);
// Whether the folder holds this very run, finished.
bool output_is_finished(const Plan *plan, const char *folder, Shard shard);
