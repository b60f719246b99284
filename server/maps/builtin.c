#include "arena/arena.h"
#include "maps/formats.h"
#include "maze/maze.h"
#include "json/suggestion.h"

#include <pthread.h>
#include <string.h>

extern const char two_detours_json[];

static struct Builtin {
  const char *name;
  const World *world;
  const char *json; // NULL for a map that the world makes itself
  Map *map;         // made at its first use, and then held for good
} builtins[] = {
    {"two-detours", &maze_world, two_detours_json},
    {"generated", &maze_world},
    {"open-floor", &arena_world},
    {0},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct Builtin *builtin_named(const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (struct Builtin *builtin = builtins; builtin->name; builtin++) {
    if (strcmp(builtin->name, name) == 0) {
      return builtin;
    }
  }
  for (const struct Builtin *builtin = builtins; builtin->name; builtin++) {
    suggestion_offer(&suggestion, builtin->name);
  }
  error_set(error, ERROR_NOT_FOUND, "map", "there is no map \"%.80s\"%s", name,
            suggestion_text(&suggestion));
  return NULL;
}

bool draft_from_builtin(MapDraft *draft, const char *name, Error *error) {
  const struct Builtin *builtin = builtin_named(name, error);
  if (!builtin) {
    return false;
  }
  if (builtin->json) {
    return draft_from_json_text(draft, (Text){builtin->json, strchr(builtin->json, 0)}, error);
  }
  draft->world = builtin->world;
  draft->builtin = builtin->name;
  return true;
}

Map *map_builtin(const char *name, Error *error) {
  struct Builtin *builtin = builtin_named(name, error);
  if (!builtin) {
    return NULL;
  }
  pthread_mutex_lock(&lock);
  if (!builtin->map) {
    MapDraft draft = {0};
    builtin->map = draft_finish(&draft, draft_from_builtin(&draft, name, error), error);
  }
  Map *map = builtin->map ? map_hold(builtin->map) : NULL;
  pthread_mutex_unlock(&lock);
  return map;
}

const char *map_builtin_name(const World *world, size_t index) {
  for (const struct Builtin *builtin = builtins; builtin->name; builtin++) {
    if (builtin->world == world && index-- == 0) {
      return builtin->name;
    }
  }
  return NULL;
}
