// The built-in maps: those that are compiled in as JSON, and each world's procedural one.
#include "maps/formats.h"
#include "maze/generator.h"
#include "maze/maze.h"
#include "json/suggestion.h"

#include <pthread.h>
#include <string.h>

extern const char two_detours_json[], medium_maze_json[], hard_maze_json[],
    kheperax_standard_json[];

static struct Builtin {
  const char *name;
  const World *world;
  const char *json;
  Map *map;
} builtins[] = {
    {"two-detours", &maze_world, two_detours_json},
    {"medium-maze", &maze_world, medium_maze_json},
    {"hard-maze", &maze_world, hard_maze_json},
    {"kheperax-standard", &maze_world, kheperax_standard_json},
    {0},
};

// Each map is made at its first use, under this lock, and is then held for good.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map *procedural_maps[MAP_KINDS_MAX];

Map *map_generate(TrackChoice choice, Error *error) {
  MapDraft draft = {0};
  bool made = draft_start(&draft, &maze_world, error) && maze_generate(choice, draft.data, error);
  return draft_finish(&draft, made, error);
}

// `json` is NULL for a procedural map.
static Map *hold_cached(Map **cached, const char *name, const char *json, Error *error) {
  pthread_mutex_lock(&lock);
  if (!*cached) {
    MapDraft draft = {0};
    bool read = json ? draft_from_json_text(&draft, text_of(json), error)
                     : draft_from_procedural(&draft, name, error);
    *cached = draft_finish(&draft, read, error);
  }
  Map *map = *cached ? map_hold(*cached) : NULL;
  pthread_mutex_unlock(&lock);
  return map;
}

static void refuse_name(const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (const MapKind *kind = map_kinds; kind->world; kind++) {
    for (size_t i = 0; map_builtin_name(kind->world, i); i++) {
      suggestion_offer(&suggestion, map_builtin_name(kind->world, i));
    }
  }
  error_set(error, ERROR_NOT_FOUND, "map", "there is no map \"%.80s\"%s", name,
            suggestion_text(&suggestion));
}

Map *map_builtin(const char *name, Error *error) {
  for (struct Builtin *builtin = builtins; builtin->name; builtin++) {
    if (strcmp(builtin->name, name) == 0) {
      return hold_cached(&builtin->map, name, builtin->json, error);
    }
  }
  for (size_t i = 0; map_kinds[i].world; i++) {
    if (strcmp(map_kinds[i].procedural_name, name) == 0) {
      return hold_cached(&procedural_maps[i], name, NULL, error);
    }
  }
  refuse_name(name, error);
  return NULL;
}

const char *map_builtin_name(const World *world, size_t index) {
  size_t passed = 0;
  for (const struct Builtin *builtin = builtins; builtin->name; builtin++) {
    if (builtin->world != world) {
      continue;
    }
    if (passed == index) {
      return builtin->name;
    }
    passed++;
  }
  return passed == index ? map_kind_of(world)->procedural_name : NULL;
}
