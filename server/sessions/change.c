#include "sessions/change.h"

#include "codec/fault.h"
#include "codec/network.h"
#include "codec/settings.h"
#include "json/reader.h"

#include <stdio.h>
#include <string.h>

// Another controller keeps each setting that it has too, and could have been given.
static void carry_settings(Settings *to, const Settings *from) {
  for (Setting *setting = to->items; setting < to->items + to->count; setting++) {
    const Param *param = setting->param;
    const Setting *old = settings_find(from, param->name);
    if (old &&
        (old->param == param || (old->param->type == param->type && param->type != PARAM_CHOICE &&
                                 old->value >= param->low && old->value <= param->high))) {
      setting->value = old->value;
    }
  }
}

static bool check_live(const Settings *settings, const Settings *before, Error *error) {
  for (size_t i = 0; i < settings->count; i++) {
    const Param *param = settings->items[i].param;
    if (!param->live && settings->items[i].value != before->items[i].value) {
      char field[sizeof error->field];
      snprintf(field, sizeof field, "params.%s", param->name);
      return FAIL(error, ERROR_INVALID, field,
                  "%s cannot change in a live session; fork the session with it", param->name);
    }
  }
  return true;
}

static bool same_spec(const Spec *a, const Spec *b) {
  bool same = a->controller == b->controller;
  for (size_t i = 0; same && i < a->settings.count; i++) {
    same = a->settings.items[i].value == b->settings.items[i].value;
  }
  return same;
}

static bool resolve_spec(JsonWriter *writer, const Simulation *simulation, const cJSON *request,
                         bool live_only, Error *error) {
  const Spec *before = &simulation->model->spec;
  const char *name = cJSON_GetStringValue(json_member(request, "controller"));
  const Controller *controller =
      name ? controller_named(before->world, name, error) : before->controller;
  Recipe recipe = {0};
  if (!controller ||
      !recipe_start(&recipe, before->world, controller, simulation->shared->map, error)) {
    return false;
  }
  Settings *settings = &recipe.spec.settings;
  carry_settings(settings, &before->settings);
  bool resolved = settings_read_json(settings, json_member(request, "params"), error) &&
                  (!live_only || check_live(settings, &before->settings, error));
  if (resolved && !same_spec(&recipe.spec, before)) {
    recipe_write_members(writer, &recipe.spec);
  }
  recipe_clear(&recipe);
  return resolved;
}

bool change_resolve(const Simulation *simulation, const cJSON *request, bool live_only, char **text,
                    Error *error) {
  *text = NULL;
  JsonWriter writer = {0};
  json_open_object(&writer);
  bool resolved = resolve_spec(&writer, simulation, request, live_only, error);
  for (const char *const *key = (const char *const[]){"pose", "network", NULL}; *key; key++) {
    const cJSON *member = json_member(request, *key);
    if (member && member->child) {
      json_tree(json_at(&writer, *key), member);
    }
  }
  json_close_object(&writer);
  if (resolved && (writer.failed || writer.length > strlen("{}"))) {
    resolved = (*text = json_take(&writer)) || FAIL_NO_MEMORY(error);
  }
  json_writer_free(&writer);
  return resolved;
}

// The same moment under another model. What the new one has and the old one lacks starts fresh.
static bool remodel(Simulation *changed, const Simulation *simulation, const cJSON *change,
                    Error *error) {
  Recipe recipe = {0};
  bool made = recipe_read(&recipe, change, simulation->shared->map, error) &&
              simulation_start(changed, simulation->shared->models, &recipe,
                               (uint64_t)simulation->state->seed, error);
  recipe_clear(&recipe);
  if (made) {
    state_copy_fields(&changed->model->layout, changed->state, &simulation->model->layout,
                      simulation->state, false);
  }
  return made && (state_check(&changed->model->layout, changed->state, error) ||
                  FAIL(error, ERROR_INVALID, "params",
                       "these parameters do not fit the session as it stands: %s", error->message));
}

static float coordinate(const cJSON *pose, const char *key, float otherwise) {
  const cJSON *value = json_member(pose, key);
  // No -0, which a recording would lose in some JSON libraries.
  return value ? (float)cJSON_GetNumberValue(value) + 0.0f : otherwise;
}

static bool move_robot(Simulation *changed, const cJSON *given, Error *error) {
  const World *world = changed->model->spec.world;
  Pose now = world->pose(changed->state);
  Pose pose = {coordinate(given, "x", now.x), coordinate(given, "y", now.y),
               coordinate(given, "heading", now.heading)};
  if (!isfinite(pose.x) || !isfinite(pose.y) || !(fabsf(pose.heading) <= 1000)) {
    return FAIL(error, ERROR_INVALID, "pose",
                "a pose needs x and y that fit a float, and a heading from -1000 to 1000");
  }
  return simulation_check_live(changed, error) &&
         world->place(changed->model, changed->state, pose, error);
}

static bool apply_members(Simulation *changed, const Simulation *simulation, const cJSON *change,
                          Error *error) {
  const cJSON *pose = json_member(change, "pose");
  return (json_member(change, "world") ? remodel(changed, simulation, change, error)
                                       : simulation_copy(changed, simulation, error)) &&
         network_read_json(&changed->model->layout, changed->state, json_member(change, "network"),
                           error) &&
         changed->model->spec.world->refresh(changed->model, changed->state, error) &&
         (!pose || move_robot(changed, pose, error));
}

bool change_apply(Simulation *changed, const Simulation *simulation, const char *text,
                  Error *error) {
  JsonFault fault;
  cJSON *change = json_parse(text, strlen(text), &fault);
  bool applied =
      change ? apply_members(changed, simulation, change, error) : error_from_fault(error, &fault);
  cJSON_Delete(change);
  if (!applied) {
    simulation_clear(changed);
  }
  return applied;
}
