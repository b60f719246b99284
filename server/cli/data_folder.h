// The folder where a daemon keeps its store and its owner's token.
#pragma once

#include "base/error.h"

#include <limits.h>

// Leaves room for the names of the files in it.
typedef struct {
  char path[PATH_MAX - 256];
} DataFolder;

#define DATA_FOLDER_DEFAULT "$XDG_STATE_HOME/hebbd, or ~/.local/state/hebbd"

// `given` is --data, or NULL for the default. It may begin with ~, ~NAME or $HOME.
bool data_folder_find(DataFolder *folder, const char *given, Error *error);
// Makes it, and its parents, for this user alone, where they are missing.
bool data_folder_make(const DataFolder *folder, Error *error);
// Fails, saying what to do, unless this user may read it and it holds a store. `sets_up` is for a
// command that may come before the first start, and so accepts an empty folder too.
bool data_folder_check(const DataFolder *folder, bool sets_up, Error *error);
