// Maps, read from any format that hebbd knows. A Map is constant and counted, so any number of
// models and threads may share one. Every function is safe on any thread.
#pragma once

#include "base/world.h"

#include <cjson/cJSON.h>
#include <stdatomic.h>

enum {
  MAP_DIGEST_SIZE = 33,
  MAP_TEXT_MAX = 64 << 20, // leaves room for the JSON of the largest maze and arena
};

// The JSON Schema of hebbd's own format.
extern const char map_schema_json[];

typedef struct {
  const World *world;
  const void *data;    // what Spec.map takes; NULL for a map that the world makes itself
  const cJSON *params; // defaults that suit this map, by parameter name; may be NULL
  // The whole map in hebbd's own JSON, which map_read_text turns into an equal map.
  const char *json;
  size_t json_length;
  char digest[MAP_DIGEST_SIZE]; // of `json`, in hex
  size_t bytes;                 // the memory that it holds, roughly
  atomic_size_t holders;
} Map;

// Each returns a map that the caller holds. These check the format; whether a robot can start and
// drive there is for the world's model_create to say.
Map *map_read_json(const cJSON *object, const char *field, Error *error);
Map *map_read_text(const char *text, size_t length, Error *error);
Map *map_read_file(const char *path, Error *error); // its errors begin with the path
// NULL, with ERROR_NOT_FOUND, if no built-in map has that name.
Map *map_builtin(const char *name, Error *error);

// A world's built-in maps, its default first; NULL past the last.
const char *map_builtin_name(const World *world, size_t index);

Map *map_hold(Map *map);
void map_release(Map *map); // NULL is fine
