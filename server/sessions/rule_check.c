#include "sessions/rule_check.h"

#include "codec/settings.h"
#include "sessions/attributes.h"
#include "sessions/column_names.h"
#include "worlds/worlds.h"

#include <string.h>

cJSON *rule_json(const char *source, const char *original) {
  cJSON *rule = cJSON_CreateObject();
  if (!cJSON_AddStringToObject(rule, "source", source) ||
      (original && !cJSON_AddStringToObject(rule, "original", original))) {
    cJSON_Delete(rule);
    return NULL;
  }
  return rule;
}

static bool check_on_map(RuleCheck *check, const cJSON *rule, Map *map, const cJSON *params,
                         Simd simd, Error *error) {
  Recipe *recipe = &check->recipe;
  if (recipe_start_json(recipe, map->world, rule, map, error) &&
      check_column_names(&recipe->spec, error) &&
      settings_read_json(&recipe->spec.settings, params, error)) {
    check->model = model_create(&recipe->spec, simd, error);
  }
  if (!check->model) {
    recipe_clear(recipe);
  }
  return check->model != NULL;
}

bool rule_check(RuleCheck *check, const cJSON *rule, Map *map, const cJSON *params, Simd simd,
                Error *error) {
  if (map) {
    return check_on_map(check, rule, map, params, simd, error);
  }
  for (const World *const *world = worlds; *world; world++) {
    Error fault;
    Map *usual = map_builtin(map_builtin_name(*world, 0), &fault);
    bool passed = usual && check_on_map(check, rule, usual, params, simd, &fault);
    map_release(usual);
    if (passed) {
      return true;
    }
    // The rule is likeliest to be meant for the world in which it gets furthest.
    if (world == worlds || fault.line > error->line) {
      *error = fault;
    }
  }
  return false;
}

void rule_check_clear(RuleCheck *check) {
  if (check->model) {
    check->model->spec.world->model_destroy(check->model);
  }
  recipe_clear(&check->recipe);
  check->model = NULL;
}

bool is_fault_of_rule(const Error *error) {
  return error->line > 0 || strcmp(error->field, "controller") == 0;
}

static void write_own_params(JsonWriter *writer, const Spec *spec) {
  json_open_list(writer);
  for (ParamTables table = spec->controller->params; table && *table; table++) {
    for (const Param *param = *table; param->name; param++) {
      setting_describe(writer, settings_find(&spec->settings, param->name));
    }
  }
  json_close_list(writer);
}

void rule_check_write(JsonWriter *writer, const RuleCheck *check) {
  const Model *model = check->model;
  const Spec *spec = &check->recipe.spec;
  json_open_object(writer);
  json_null(json_at(writer, "error"));
  json_string(json_at(writer, "class"), spec->controller->name);
  json_string(json_at(writer, "summary"),
              spec->controller->summary ? spec->controller->summary : "");
  json_string(json_at(writer, "world"), spec->world->name);
  write_own_params(json_at(writer, "params"), spec);
  attributes_describe(json_at(writer, "state"), model);
  json_close_object(writer);
}

void rule_check_write_fault(JsonWriter *writer, const Error *error) {
  json_open_object(writer);
  json_open_object(json_at(writer, "error"));
  json_integer(json_at(writer, "line"), error->line);
  json_integer(json_at(writer, "column"), error->column);
  json_string(json_at(writer, "message"), error->message);
  json_close_object(writer);
  json_close_object(writer);
}
