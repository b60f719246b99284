// Maps, read from any format that hebbd knows. A Map is constant and counted, so any number of
// models and threads may share one. Every function is safe on any thread.
#pragma once

#include "base/world.h"
#include "codec/identifier.h"
#include "maps/text.h"
#include "maze/generator.h"

#include <cjson/cJSON.h>
#include <stdatomic.h>
#include <stdio.h>

enum { MAP_TEXT_MAX = 64 << 20 }; // leaves room for the JSON of the largest maze and arena

// The JSON Schema of hebbd's own format.
extern const char map_schema_json[];

typedef struct {
  const World *world;
  const void *data;    // what Spec.map takes; NULL for a procedural map, which the world makes
  const cJSON *params; // defaults that suit this map, by parameter name; may be NULL
  // The whole map in hebbd's own JSON, which map_read_text turns into an equal map.
  const char *json;
  size_t json_length;
  char digest[DIGEST_TEXT_SIZE]; // of `json`, in hex
  size_t bytes;                  // the memory that it holds, roughly
  atomic_size_t holders;
} Map;

// A map file in any format, and what the user gave with it. All but `content` may be zeros.
typedef struct {
  Text content;
  Text picture; // the bytes of the picture that a ROS map names
  // The titles of a table's columns, such as {"heading_deg": "phi"}. An empty title says that the
  // table has no such column.
  const cJSON *columns;
  // Where `content` was read from, so that a ROS map's picture can be found. No file is opened
  // without it, so the daemon leaves it NULL.
  const char *path;
} MapSource;

// Each returns a map that the caller holds. These check the format; whether a robot can start and
// drive there is for the world's model_create to say.
Map *map_read(const MapSource *source, Error *error);
Map *map_read_json(const cJSON *object, const char *field, Error *error);
Map *map_read_text(const char *text, size_t length, Error *error);
// Its errors begin with the path. `columns` is as in MapSource.
Map *map_read_file(const char *path, const cJSON *columns, Error *error);
// NULL, with ERROR_NOT_FOUND, if no built-in map has that name.
Map *map_builtin(const char *name, Error *error);
// The track that the map "generated" makes from this choice, with its walls written out.
Map *map_generate(TrackChoice choice, Error *error);

// A world's built-in maps, its default first; NULL past the last.
const char *map_builtin_name(const World *world, size_t index);

// The name of the controller whose model checks the most of this map.
const char *map_checking_controller(const Map *map);

// Writes a file that map_read takes. A procedural map is written as the world would make it for
// `spec`, as a start for one's own.
bool map_export(FILE *stream, const Map *map, const Spec *spec, Error *error);

Map *map_hold(Map *map);
void map_release(Map *map); // NULL is fine
