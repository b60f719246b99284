// The file that makes a folder one of the daemon's experiments. It is written once the run's own
// files are there, and removed before them.
#pragma once

#include "experiments/experiment.h"

#define CATALOGUE_FOLDER "experiments"
#define ENTRY_FILE "entry.json"

bool entry_write(const Entry *entry, const char *folder, Error *error);
bool entry_read(Entry *entry, const char *folder, Error *error);
// Of the files that do not grow with the trials.
int64_t entry_bytes_beside_rows(const char *folder);
// With the results and the folder itself.
bool entry_remove(const char *folder, Error *error);

// Calls `visit` with the name of each experiment's folder, oldest first, until it fails.
bool entry_folders_visit(const char *catalogue_folder,
                         bool (*visit)(void *context, const char *name, Error *error),
                         void *context, Error *error);
