#include "sessions/map_lookup.h"

#include "store/map_rows.h"
#include "worlds/worlds.h"
#include "json/suggestion.h"

#include <stdio.h>
#include <stdlib.h>

static Map *read_stored(char *json, Error *error) {
  Map *map = map_read_text(json, strlen(json), error);
  free(json);
  return map;
}

typedef struct {
  Suggestion suggestion;
  char nearest[404]; // a stored name is gone once it has been visited
} NearestMap;

static void offer_map(void *context, int64_t owner, const char *name, const char *world) {
  (void)owner, (void)world;
  NearestMap *search = context;
  suggestion_offer(&search->suggestion, name);
  if (search->suggestion.nearest == name) {
    snprintf(search->nearest, sizeof search->nearest, "%s", name);
    search->suggestion.nearest = search->nearest;
  }
}

static void no_such_map(Store *store, int64_t owner, const char *name, Error *error) {
  NearestMap search = {.suggestion.typed = name};
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++) {
      suggestion_offer(&search.suggestion, map_builtin_name(*world, i));
    }
  }
  if (store_list_maps(store, owner, (MapVisitor){offer_map, &search}, error)) {
    error_set(error, ERROR_NOT_FOUND, "map", "there is no map \"%.100s\"%s", name,
              suggestion_text(&search.suggestion));
  }
}

// Stored names first, so that a later release's new built-in map takes nobody's name.
Map *map_by_name(Models *models, Store *store, int64_t owner, const char *name, Error *error) {
  MapEntry entry;
  if (!store_find_map_entry(store, owner, name, &entry, error)) {
    return NULL;
  }
  bool is_stored = entry.digest[0] != '\0';
  Map *map = is_stored ? models_find_map(models, entry.digest) : NULL;
  char *json = NULL;
  if (map || (is_stored && !store_find_named_map(store, owner, name, &json, error))) {
    return map;
  }
  map = json ? read_stored(json, error) : map_builtin(name, error);
  if (!map && error->kind == ERROR_NOT_FOUND) {
    no_such_map(store, owner, name, error);
  }
  return map;
}

Map *map_by_digest(Models *models, Store *store, const char *digest, Error *error) {
  Map *map = models_find_map(models, digest);
  char *json = NULL;
  if (map || !store_find_map(store, digest, &json, error)) {
    return map;
  }
  if (!json) {
    error_set(error, ERROR_STORAGE, "", "the store has lost this session's map");
    return NULL;
  }
  return read_stored(json, error);
}
