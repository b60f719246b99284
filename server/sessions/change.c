#include "sessions/change.h"

#include "codec/fault.h"
#include "codec/network.h"
#include "codec/settings.h"
#include "json/reader.h"

#include <stdio.h>
#include <string.h>

static bool is_of_world(const World *world, const Param *param) {
  for (ParamTables table = world->params; *table; table++) {
    for (const Param *own = *table; own->name; own++) {
      if (own == param) {
        return true;
      }
    }
  }
  return false;
}

static bool fits(const Setting *old, const Param *param) {
  return old->param == param || (old->param->type == param->type && param->type != PARAM_CHOICE &&
                                 old->value >= param->low && old->value <= param->high);
}

// The world stays as it was. Another controller takes only what was set away from `defaults`, the
// old one's, and that it could have been given.
static void carry_settings(Spec *to, const Settings *from, const Settings *defaults) {
  for (size_t i = 0; i < from->count; i++) {
    const Setting *old = &from->items[i];
    bool carries = old->value != defaults->items[i].value || is_of_world(to->world, old->param);
    Setting *setting = carries ? settings_find(&to->settings, old->param->name) : NULL;
    if (setting && fits(old, setting->param)) {
      setting->value = old->value;
    }
  }
}

// Starts `recipe` as the simulation's own, but for the controller if one is given.
static bool carry_recipe(Recipe *recipe, const Simulation *simulation, const cJSON *controller,
                         Error *error) {
  const Spec *before = &simulation->model->spec;
  Map *map = simulation->shared->map;
  if (!controller) {
    bool started = recipe_start_like(recipe, before, map, error);
    recipe->spec.settings = before->settings;
    return started;
  }
  Recipe old = {0};
  bool switched = recipe_start_like(&old, before, map, error) &&
                  recipe_start_json(recipe, before->world, controller, map, error);
  if (switched) {
    carry_settings(&recipe->spec, &before->settings, &old.spec.settings);
  }
  recipe_clear(&old);
  return switched;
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
  bool same = have_same_controller(a, b);
  for (size_t i = 0; same && i < a->settings.count; i++) {
    same = a->settings.items[i].value == b->settings.items[i].value;
  }
  return same;
}

static bool resolve_spec(JsonWriter *writer, const Simulation *simulation, const cJSON *request,
                         bool live_only, Error *error) {
  const Spec *before = &simulation->model->spec;
  Recipe recipe = {0};
  Spec *spec = &recipe.spec;
  bool resolved = carry_recipe(&recipe, simulation, json_member(request, "controller"), error) &&
                  settings_read_json(&spec->settings, json_member(request, "params"), error) &&
                  (!live_only || check_live(&spec->settings, &before->settings, error));
  if (resolved && !same_spec(spec, before)) {
    if (have_same_controller(spec, before)) {
      recipe_write_brief(writer, spec);
    } else {
      recipe_write_members(writer, spec);
    }
    if (!live_only && simulation->state->status == EPISODE_TRUNCATED) {
      json_boolean(json_at(writer, "prolong"), true);
    }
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

// An episode that ran out of time goes on, if its limit is now later.
static void prolong(Simulation *changed) {
  if (changed->state->status == EPISODE_TRUNCATED &&
      changed->model->spec.world->has_time_left(changed->model, changed->state)) {
    changed->state->status = EPISODE_RUNNING;
  }
}

// The same moment under another model. What the new one has and the old one lacks starts fresh.
static bool remodel(Simulation *changed, const Simulation *simulation, const cJSON *change,
                    Error *error) {
  if (agent_has_diverged(&simulation->model->agent, simulation->state)) {
    return FAIL(error, ERROR_EPISODE_ENDED, "",
                "the rule has diverged, so its state cannot be carried over; fork at an earlier "
                "tick, or reset the session first");
  }
  Recipe recipe = {0};
  bool made = recipe_read_brief(&recipe, change, simulation->shared->rule, simulation->shared->map,
                                error) &&
              simulation_start(changed, simulation->shared->models, &recipe,
                               (uint64_t)simulation->state->seed, error);
  recipe_clear(&recipe);
  if (made) {
    state_copy_fields(&changed->model->layout, changed->state, &simulation->model->layout,
                      simulation->state, false);
  }
  if (made && cJSON_IsTrue(json_member(change, "prolong"))) {
    prolong(changed);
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
