// The folder that holds the folders of all the daemon's experiments.
#pragma once

#include "base/error.h"

#define CATALOGUE_FOLDER "experiments"

// Calls `visit` with the name of each experiment's folder, oldest first, until it fails.
bool catalogue_visit_folders(const char *catalogue_folder,
                             bool (*visit)(void *context, const char *name, Error *error),
                             void *context, Error *error);

// For any thread. A copy taken while experiments run goes on as they would after a crash.
bool catalogue_back_up(const char *data_folder, const char *copy_folder, Error *error);
