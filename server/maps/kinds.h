// What this layer knows of each world's maps. A new world is one row of `map_kinds`.
#pragma once

#include "base/world.h"
#include "json/writer.h"

#include <cjson/cJSON.h>
#include <stdio.h>

// How to handle the structure that a world takes as `Spec.map`, which is called `data` here.
typedef struct {
  size_t size; // of the structure, which starts as zeros
  // Members of hebbd's JSON that only this world's maps have; ends with NULL.
  const char *const *own_members;
  // `object` has passed the definition in map.schema.json that has the world's name. After a
  // failure, `data` may hold parts for `clear` to free.
  bool (*read_members)(void *data, const cJSON *object, Error *error);
  void (*write_members)(JsonWriter *writer, const void *data);
  size_t (*bytes)(const void *data); // the memory that it points to
  void (*clear)(void *data);
  // A type has one of these two, for the procedural map that `spec` would run on. The first makes
  // it as `data`, and the second writes it as a file that hebbd reads.
  bool (*generate)(void *data, const Spec *spec, Error *error);
  bool (*export_procedural)(FILE *stream, const Spec *spec, Error *error);
  // Optional: the controller whose model checks the most of this map, if that is not "client".
  // `data` is NULL for the procedural map.
  const char *(*checking_controller)(const void *data);
} MapType;

typedef struct {
  const World *world;
  const char *procedural_name; // of the map that the world makes from its parameters
  const MapType *type;         // NULL if the world has no other map
} MapKind;

enum { MAP_KINDS_MAX = 8 };

extern const MapKind map_kinds[]; // ends with a row of zeros
extern const MapType maze_map_type, arena_map_type;

const MapKind *map_kind_of(const World *world);
