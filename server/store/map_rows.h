// Stored maps. Each is kept once, by its digest, for as long as a name or a session refers to it.
#pragma once

#include "store/user_rows.h"

enum { STORE_MAP_NAMES_MAX = 1000 }; // for each owner

bool store_put_map(Store *store, int64_t payer, const char *digest, const char *world,
                   const char *json, Error *error);
// Gives a map that was put a name. Fails with ERROR_CONFLICT if the name is taken.
bool store_name_map(Store *store, int64_t owner, const char *name, const char *digest,
                    Error *error);
bool store_unname_map(Store *store, int64_t owner, const char *name, bool *existed, Error *error);

// What a name stands for. Both are empty if there is no such name.
typedef struct {
  char digest[64], world[32];
} MapEntry;

bool store_find_map_entry(Store *store, int64_t owner, const char *name, MapEntry *entry,
                          Error *error);

// Each gives the map's JSON for the caller to free, or NULL if there is no such map.
bool store_find_map(Store *store, const char *digest, char **json, Error *error);
bool store_find_named_map(Store *store, int64_t owner, const char *name, char **json, Error *error);

typedef struct {
  void (*visit)(void *context, int64_t owner, const char *name, const char *world);
  void *context;
} MapVisitor;

// By owner and name; everyone's, for NOBODY. The visitor must not use the store.
bool store_list_maps(Store *store, int64_t owner, MapVisitor visitor, Error *error);
// The same of a member's own, and those shared with them.
bool store_list_visible_maps(Store *store, int64_t member, MapVisitor visitor, Error *error);
