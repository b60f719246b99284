// Finds maps, built in or stored. These may wait for the disk. The caller holds the result.
#pragma once

#include "sessions/models.h"
#include "store/store.h"

// A built-in map, or one of the owner's.
Map *map_by_name(Store *store, int64_t owner, const char *name, Error *error);
Map *map_by_digest(Models *models, Store *store, const char *digest, Error *error);

// What a request's "map" stands for: a name, a map itself, or, if it is NULL, the world's default.
// `*name` is NULL for a map given inline, and otherwise lasts as long as `value`.
Map *map_of_request(Store *store, int64_t owner, const World *world, const cJSON *value,
                    const char **name, Error *error);
