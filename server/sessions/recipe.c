#include "sessions/recipe.h"

#include "codec/schedule.h"
#include "codec/settings.h"
#include "sessions/column_names.h"
#include "worlds/worlds.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <stdio.h>
#include <stdlib.h>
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
  for (size_t i = 0; library_rule_name(i); i++) {
    suggestion_offer(&suggestion, library_rule_name(i));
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
    if (setting ? !settings_choose_json(&spec->settings, setting, member, error)
                : !some_controller_has(spec->world, member->string)) {
      return FAIL(error, error->kind, "map.params", "in the map's params: %s", error->message);
    }
  }
  settings_forget_given(&spec->settings);
  return true;
}

bool map_check_world(const Map *map, const World *world, Error *error) {
  return map->world == world ||
         FAIL(error, ERROR_INVALID, "map", "this map is for the %s, not the %s", map->world->name,
              world->name);
}

bool recipe_start(Recipe *recipe, const World *world, const Controller *controller, Map *map,
                  Error *error) {
  if (!map_check_world(map, world, error)) {
    return false;
  }
  spec_start(&recipe->spec, world, controller, map->data);
  if (!apply_map_defaults(&recipe->spec, map, error)) {
    return false;
  }
  recipe->map = map_hold(map);
  return true;
}

static bool is_of_some_world(const char *name) {
  for (const World *const *world = worlds; *world; world++) {
    Settings settings = {0};
    settings_add(&settings, (*world)->params);
    if (settings_find(&settings, name)) {
      return true;
    }
  }
  return false;
}

// A rule may give defaults for both worlds, so only a name that neither has is a mistake.
static bool check_world_params(const World *world, const Controller *controller, Error *error) {
  for (const ParamDefault *given = controller->defaults; given && given->name; given++) {
    if (is_of_some_world(given->name)) {
      continue;
    }
    Settings settings = {0};
    settings_add(&settings, world->params);
    Suggestion suggestion = {.typed = given->name};
    for (size_t i = 0; i < settings.count; i++) {
      suggestion_offer(&suggestion, settings.items[i].param->name);
    }
    return FAIL(error, ERROR_INVALID, "controller",
                "the rule's world_params has \"%.80s\", but no world has that parameter%s",
                given->name, suggestion_text(&suggestion));
  }
  return true;
}

// Takes a hold of its own on the rule.
static bool start_with_rule(Recipe *recipe, const World *world, SharedRule *rule, Map *map,
                            Error *error) {
  if (!controller_check(world, rule->controller, error) ||
      !check_world_params(world, rule->controller, error) ||
      !recipe_start(recipe, world, rule->controller, map, error)) {
    return false;
  }
  recipe->spec.rule = shared_rule_hold(rule);
  return true;
}

bool recipe_start_json(Recipe *recipe, const World *world, const cJSON *controller, Map *map,
                       Error *error) {
  const char *name = cJSON_GetStringValue(controller);
  const char *source = name ? library_rule_source(name) : NULL;
  if (!controller || (name && !source)) {
    const Controller *built_in = controller_named(world, name, error);
    return built_in && recipe_start(recipe, world, built_in, map, error);
  }
  SharedRule *rule =
      source ? shared_rule_parse(source, NULL, error) : shared_rule_read(controller, error);
  bool started = rule && start_with_rule(recipe, world, rule, map, error);
  shared_rule_release(rule);
  return started;
}

bool recipe_start_like(Recipe *recipe, const Spec *spec, Map *map, Error *error) {
  if (spec->rule) {
    return start_with_rule(recipe, spec->world, spec->rule, map, error);
  }
  return recipe_start(recipe, spec->world, spec->controller, map, error);
}

static bool names_rule(const cJSON *controller, const SharedRule *rule) {
  const char *digest = cJSON_IsObject(controller) ? json_text(controller, "digest") : NULL;
  return digest && rule && strcmp(digest, rule->digest) == 0;
}

bool check_param_suits_map(const Spec *spec, const Param *param, Error *error) {
  if (!param->is_for_generated_map || !spec->map) {
    return true;
  }
  char field[sizeof error->field];
  snprintf(field, sizeof field, "params.%s", param->name);
  return FAIL(
      error, ERROR_INVALID, field,
      "%s has an effect only on the map \"generated\"; choose that map too, or leave %s out",
      param->name, param->name);
}

bool check_settings_suit_map(const Spec *spec, const Settings *before, Error *error) {
  for (size_t i = 0; i < spec->settings.count; i++) {
    const Setting *setting = &spec->settings.items[i];
    if (!setting->param->is_for_generated_map) {
      continue;
    }
    double was = before ? settings_find(before, setting->param->name)->value : setting->standard;
    if (setting->value != was && !check_param_suits_map(spec, setting->param, error)) {
      return false;
    }
  }
  return true;
}

bool recipe_read_schedule(Recipe *recipe, const cJSON *list, Error *error) {
  Schedule *schedule = NULL;
  if (!schedule_read_json(&schedule, list, &recipe->spec.settings, recipe->spec.is_under_way,
                          error)) {
    return false;
  }
  free((Schedule *)recipe->spec.schedule);
  recipe->spec.schedule = schedule;
  return true;
}

static bool read_members(Recipe *recipe, const cJSON *object, SharedRule *known, Map *map,
                         bool is_stored, Error *error) {
  const World *world = world_named(json_text(object, "world"), error);
  if (!world) {
    return false;
  }
  const cJSON *controller = json_member(object, "controller");
  bool started = names_rule(controller, known)
                     ? start_with_rule(recipe, world, known, map, error)
                     : recipe_start_json(recipe, world, controller, map, error);
  if (!started) {
    return false;
  }
  if (is_stored) {
    recipe->spec.is_under_way = true;
    settings_use_former(&recipe->spec.settings);
  }
  if ((!is_stored && !check_column_names(&recipe->spec, error)) ||
      !settings_read_json(&recipe->spec.settings, json_member(object, "params"), error) ||
      !recipe_read_schedule(recipe, json_member(object, "schedule"), error)) {
    recipe_clear(recipe);
    return false;
  }
  return true;
}

bool recipe_read(Recipe *recipe, const cJSON *object, Map *map, Error *error) {
  return read_members(recipe, object, NULL, map, false, error);
}

bool recipe_read_stored(Recipe *recipe, const cJSON *object, SharedRule *known, Map *map,
                        Error *error) {
  return read_members(recipe, object, known, map, true, error);
}

void controller_write_json(JsonWriter *writer, const Spec *spec) {
  if (spec->rule) {
    json_raw(writer, spec->rule->json, strlen(spec->rule->json));
  } else {
    json_string(writer, spec->controller->name);
  }
}

static void write_members(JsonWriter *writer, const Spec *spec, bool is_brief) {
  json_string(json_at(writer, "world"), spec->world->name);
  if (is_brief && spec->rule) {
    json_open_object(json_at(writer, "controller"));
    json_string(json_at(writer, "digest"), spec->rule->digest);
    json_close_object(writer);
  } else {
    controller_write_json(json_at(writer, "controller"), spec);
  }
  settings_write_json(json_at(writer, "params"), &spec->settings);
  if (spec->schedule) {
    schedule_write_json(json_at(writer, "schedule"), spec->schedule, true);
  }
}

void recipe_write_members(JsonWriter *writer, const Spec *spec) {
  write_members(writer, spec, false);
}

void recipe_write_brief(JsonWriter *writer, const Spec *spec) {
  write_members(writer, spec, true);
}

bool have_same_controller(const Spec *a, const Spec *b) {
  if (a->rule && b->rule) {
    return strcmp(a->rule->digest, b->rule->digest) == 0;
  }
  return a->controller == b->controller;
}

void recipe_clear(Recipe *recipe) {
  if (recipe->map) {
    shared_rule_release(recipe->spec.rule);
    free((Schedule *)recipe->spec.schedule);
  }
  map_release(recipe->map);
  recipe->map = NULL;
}
