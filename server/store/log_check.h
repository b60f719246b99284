// Finds out whether the write-ahead log that a crash left has lost changes that were saved.
#pragma once

#include "base/error.h"

// `path` is the store's. No connection of this process may have it open, and nobody may be writing
// to it. A store with no log passes.
bool log_check(const char *path, Error *error);
