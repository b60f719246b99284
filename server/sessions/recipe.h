// A recipe is a Spec that holds its map: all that a model is made from.
#pragma once

#include "maps/maps.h"
#include "json/writer.h"

typedef struct {
  Spec spec;
  Map *map;
} Recipe;

// NULL names the default controller. An unknown name gets the nearest one suggested.
const World *world_named(const char *name, Error *error);
const Controller *controller_named(const World *world, const char *name, Error *error);

// Takes a hold on `map`. Parameters start from their defaults, then the controller's, then the
// map's.
bool recipe_start(Recipe *recipe, const World *world, const Controller *controller, Map *map,
                  Error *error);
// Reads the members "world", "controller" and "params" of `object`.
bool recipe_read(Recipe *recipe, const cJSON *object, Map *map, Error *error);
// Writes those three members, with every parameter resolved.
void recipe_write_members(JsonWriter *writer, const Spec *spec);
void recipe_clear(Recipe *recipe);
