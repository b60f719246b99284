// A recipe is a Spec that holds its map, and any rule and schedule: all that a model is made from.
#pragma once

#include "maps/maps.h"
#include "sessions/shared_rule.h"
#include "json/writer.h"

typedef struct {
  Spec spec;
  Map *map;
} Recipe;

// NULL names the default controller. An unknown name gets the nearest one suggested.
const World *world_named(const char *name, Error *error);
const Controller *controller_named(const World *world, const char *name, Error *error);
bool map_check_world(const Map *map, const World *world, Error *error);

// Takes a hold on `map`. Parameters start from their defaults, then the controller's, then the
// map's.
bool recipe_start(Recipe *recipe, const World *world, const Controller *controller, Map *map,
                  Error *error);
// The same for a controller as JSON gives it: NULL for the default, the name of a built-in
// controller or of a rule in the library, or {"source": TEXT}.
bool recipe_start_json(Recipe *recipe, const World *world, const cJSON *controller, Map *map,
                       Error *error);
// The same for the controller of another spec.
bool recipe_start_like(Recipe *recipe, const Spec *spec, Map *map, Error *error);
// Reads the members "world", "controller", "params" and "schedule" of `object`.
bool recipe_read(Recipe *recipe, const cJSON *object, Map *map, Error *error);
// These are for a request that names no map, and so may have forgotten the map "generated". They
// refuse a parameter that only that map uses, if the spec has another. A request that names its map
// may give such values, as it does when it repeats all the parameters of another run.
bool check_param_suits_map(const Spec *spec, const Param *param, Error *error);
// Checks each setting that differs from `before`, or from its default if `before` is NULL.
bool check_settings_suit_map(const Spec *spec, const Settings *before, Error *error);
// Replaces its schedule. `list` may be NULL.
bool recipe_read_schedule(Recipe *recipe, const cJSON *list, Error *error);
// Writes those members, with every parameter resolved.
void recipe_write_members(JsonWriter *writer, const Spec *spec);

// The brief form is for where the rule's text is at hand anyway. It gives a rule as {"digest":
// TEXT}.
void recipe_write_brief(JsonWriter *writer, const Spec *spec);
// Reads what this or an earlier release wrote, in either form. `known` is the rule that a digest
// may stand for, or NULL.
bool recipe_read_stored(Recipe *recipe, const cJSON *object, SharedRule *known, Map *map,
                        Error *error);

// Writes the controller alone, as recipe_start_json reads it.
void controller_write_json(JsonWriter *writer, const Spec *spec);
bool have_same_controller(const Spec *a, const Spec *b);

void recipe_clear(Recipe *recipe);
