// The file that makes a folder one of the daemon's experiments. It is written once the run's own
// files are there, and removed before them.
#pragma once

#include "experiments/runner.h"

#define ENTRY_FILE "entry.json"
#define CANCELLED_FILE "cancelled" // an empty file that overrules the state in the entry

typedef enum {
  EXPERIMENT_RUNNING,
  EXPERIMENT_FINISHED,
  EXPERIMENT_CANCELLED,
  EXPERIMENT_FAILED, // stored as running, so that a restart tries again
} ExperimentState;

// What is kept of an experiment beside its results.
typedef struct {
  int64_t owner;
  char name[4 * 200 + 1];
  char world[32];
  uint64_t seed;
  ExperimentState state;
  RunProgress progress;
} Entry;

// Those members of an ExperimentStatus that an entry has, but for its owner.
void entry_write_members(JsonWriter *writer, const Entry *entry);

bool entry_write(const Entry *entry, const char *folder, Error *error);
// Stores only that the experiment is cancelled, in a way that needs no room on the disk.
bool entry_mark_cancelled(const char *folder, Error *error);
bool entry_read(Entry *entry, const char *folder, Error *error);
// Makes the progress that of the folder, where a run that failed may have saved less than it did.
void entry_count_saved(Entry *entry, const char *folder);
int64_t entry_rows_bytes(const char *folder);
// Of the files that do not grow with the trials.
int64_t entry_bytes_beside_rows(const char *folder);
// With the results and the folder itself.
bool entry_remove(const char *folder, Error *error);
