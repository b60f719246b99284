// Finds maps, built in or stored. These may wait for the disk. The caller holds the result.
// One that is in use among `models` is not read again.
#pragma once

#include "sessions/models.h"
#include "store/store.h"

// A built-in map, or one of the owner's.
Map *map_by_name(Models *models, Store *store, int64_t owner, const char *name, Error *error);
Map *map_by_digest(Models *models, Store *store, const char *digest, Error *error);
