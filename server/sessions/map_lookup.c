#include "sessions/map_lookup.h"

#include "sessions/name_search.h"
#include "worlds/worlds.h"

#include <stdlib.h>

static Map *read_stored(char *json, Error *error) {
  Map *map = map_read_text(json, strlen(json), error);
  free(json);
  return map;
}

static void no_such_map(Store *store, int64_t owner, const char *name, Error *error) {
  NameSearch search = {.suggestion.typed = name};
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++) {
      suggestion_offer(&search.suggestion, map_builtin_name(*world, i));
    }
  }
  if (name_search_stored(&search, store, THING_MAP, owner, error)) {
    error_set(error, ERROR_NOT_FOUND, "map", "there is no map \"%.100s\"%s", name,
              suggestion_text(&search.suggestion));
  }
}

// Stored names first, so that a later release's new built-in map takes nobody's name.
Map *map_by_name(Models *models, Store *store, int64_t owner, const char *name, Error *error) {
  Thing thing = {THING_MAP, owner, .name = name};
  NameEntry entry;
  if (!store_find_name(store, &thing, false, &entry, error)) {
    return NULL;
  }
  bool is_stored = entry.digest[0] != '\0';
  Map *map = is_stored ? models_find_map(models, entry.digest) : NULL;
  if (map || (is_stored && !store_find_name(store, &thing, true, &entry, error))) {
    return map;
  }
  map = entry.json ? read_stored(entry.json, error) : map_builtin(name, error);
  if (!map && error->kind == ERROR_NOT_FOUND) {
    no_such_map(store, owner, name, error);
  }
  return map;
}

Map *map_by_digest(Models *models, Store *store, const char *digest, Error *error) {
  Map *map = models_find_map(models, digest);
  char *json = NULL;
  if (map || !store_find_document(store, digest, &json, error)) {
    return map;
  }
  if (!json) {
    error_set(error, ERROR_STORAGE, "", "the store is damaged: this session's map is missing");
    return NULL;
  }
  return read_stored(json, error);
}
