// The folder where a daemon keeps its store and its owner's token.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <popt.h>

// Leaves room for the names of the files in it.
typedef struct {
  char path[PATH_MAX - 256];
} DataFolder;

#define DATA_OPTION(destination)                                                                   \
  {                                                                                                \
    "data", 0, POPT_ARG_STRING, destination, 0,                                                    \
        "The data folder (default: $XDG_STATE_HOME/hebbd, or ~/.local/state/hebbd)", "DIR"         \
  }

// `given` is --data, or NULL for the default.
bool data_folder_find(DataFolder *folder, const char *given, Error *error);
// Makes it, and its parents, for this user alone, where they are missing.
bool data_folder_make(const DataFolder *folder, Error *error);
