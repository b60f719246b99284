#include "sessions/recipe.h"

#include "codec/settings.h"
#include "worlds/worlds.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <string.h>

const World *world_named(const char *name, Error *error) {
  if (!name) {
    error_set(error, ERROR_INVALID, "world", "world is required, such as \"%s\"", worlds[0]->name);
    return NULL;
  }
  for (const World *const *world = worlds; *world; world++) {
    if (strcmp((*world)->name, name) == 0) {
      return *world;
    }
  }
  Suggestion suggestion = {.typed = name};
  for (const World *const *world = worlds; *world; world++) {
    suggestion_offer(&suggestion, (*world)->name);
  }
  error_set(error, ERROR_INVALID, "world", "there is no world \"%.80s\"%s", name,
            suggestion_text(&suggestion));
  return NULL;
}

const Controller *controller_named(const World *world, const char *name, Error *error) {
  for (const Controller *const *controller = world->controllers; *controller; controller++) {
    if (!name || strcmp((*controller)->name, name) == 0) {
      return *controller;
    }
  }
  Suggestion suggestion = {.typed = name};
  for (const Controller *const *controller = world->controllers; *controller; controller++) {
    suggestion_offer(&suggestion, (*controller)->name);
  }
  error_set(error, ERROR_INVALID, "controller", "the %s has no controller \"%.80s\"%s", world->name,
            name, suggestion_text(&suggestion));
  return NULL;
}

// A map may suggest a parameter that only some controllers have.
static bool some_controller_has(const World *world, const char *name) {
  for (const Controller *const *controller = world->controllers; *controller; controller++) {
    Settings settings = {0};
    settings_add(&settings, (*controller)->params);
    if (settings_find(&settings, name)) {
      return true;
    }
  }
  return false;
}

static bool apply_map_defaults(Spec *spec, const Map *map, Error *error) {
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, map->params) {
    Setting *setting = setting_named(&spec->settings, member->string, error);
    if (setting ? !setting_read_json(setting, member, error)
                : !some_controller_has(spec->world, member->string)) {
      return FAIL(error, error->kind, "map.params", "in the map's params: %s", error->message);
    }
  }
  return true;
}

bool recipe_start(Recipe *recipe, const World *world, const Controller *controller, Map *map,
                  Error *error) {
  if (map->world != world) {
    return FAIL(error, ERROR_INVALID, "map", "this map is for the %s, not the %s", map->world->name,
                world->name);
  }
  spec_start(&recipe->spec, world, controller, map->data);
  if (!apply_map_defaults(&recipe->spec, map, error)) {
    return false;
  }
  recipe->map = map_hold(map);
  return true;
}

bool recipe_read(Recipe *recipe, const cJSON *object, Map *map, Error *error) {
  const World *world = world_named(json_text(object, "world"), error);
  const char *name = json_text(object, "controller");
  const Controller *controller = world ? controller_named(world, name, error) : NULL;
  if (!controller || !recipe_start(recipe, world, controller, map, error)) {
    return false;
  }
  if (!settings_read_json(&recipe->spec.settings, json_member(object, "params"), error)) {
    recipe_clear(recipe);
    return false;
  }
  return true;
}

void recipe_write_members(JsonWriter *writer, const Spec *spec) {
  json_string(json_at(writer, "world"), spec->world->name);
  json_string(json_at(writer, "controller"), spec->controller->name);
  settings_write_json(json_at(writer, "params"), &spec->settings);
}

void recipe_clear(Recipe *recipe) {
  map_release(recipe->map);
  recipe->map = NULL;
}
