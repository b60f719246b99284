// What a request to change a session comes to, worked out once and written down in full.
#include "sessions/change.h"

#include "base/stages.h"
#include "codec/schedule.h"
#include "codec/settings.h"
#include "sessions/column_names.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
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

// Two controllers may each have a parameter of one name, with other limits or other words. So the
// value goes through its JSON form, as if the user had given it again.
static bool convert(Setting *setting, const Setting *old, Error *error) {
  JsonWriter writer = {0};
  setting_write_json(&writer, old);
  JsonFault fault;
  cJSON *value = writer.failed ? NULL : json_parse(writer.text, writer.length, &fault);
  bool converted = value ? setting_read_json(setting, value, error) : FAIL_NO_MEMORY(error);
  if (value && !converted) {
    error_set(error, error->kind, error->field,
              "the session has %s set to %.*s, and for the new controller %s; give it in params",
              old->param->name, (int)writer.length, writer.text, error->message);
  }
  cJSON_Delete(value);
  json_writer_free(&writer);
  return converted;
}

// A value that differs from its old default was set by the user, and stays. A stored spec does not
// say which values were given, so one that equals its default counts as not given.
//
// The world's other parameters stay too, unless the old map or the old controller chose them. For
// example, a client has no training, but a network that takes its place needs some.
static bool is_carried(const Spec *to, const Spec *from, const Setting *old,
                       const Setting *old_default) {
  if (old->value != old_default->value) {
    return true;
  }
  if (!is_of_world(to->world, old->param) || to->map != from->map) {
    return false;
  }
  double usual = old->param->default_value;
  bool is_usual = old->value == (old->param->type == PARAM_REAL ? (double)(float)usual : usual);
  return is_usual || to->controller->takes_actions;
}

// A preset that the user chose decides the defaults on both sides.
static void carry_presets(Settings *to, const Settings *from, Settings *defaults) {
  for (size_t i = 0; i < from->count; i++) {
    const Setting *old = &from->items[i];
    if (old->param->presets && old->value != defaults->items[i].value) {
      settings_choose(defaults, &defaults->items[i], old->value);
      settings_choose(to, settings_find(to, old->param->name), old->value);
    }
  }
}

static bool carry_settings(Spec *to, const Spec *from, Settings *defaults, const cJSON *given,
                           Error *error) {
  carry_presets(&to->settings, &from->settings, defaults);
  for (size_t i = 0; i < from->settings.count; i++) {
    const Setting *old = &from->settings.items[i];
    Setting *setting = settings_find(&to->settings, old->param->name);
    if (!setting || old->param->presets || !is_carried(to, from, old, &defaults->items[i])) {
      continue;
    }
    if (setting->param == old->param) {
      setting->value = old->value;
    } else if (!json_member(given, old->param->name) && !convert(setting, old, error)) {
      return false;
    }
  }
  settings_forget_given(&to->settings);
  return true;
}

// Starts `recipe` as the simulation's own, but for any other controller or map.
static bool carry_recipe(Recipe *recipe, const Simulation *simulation, Map *map,
                         const cJSON *request, Error *error) {
  const Spec *before = &simulation->model->spec;
  const cJSON *controller = json_member(request, "controller");
  bool started = controller ? recipe_start_json(recipe, before->world, controller, map, error)
                            : recipe_start_like(recipe, before, map, error);
  if (!started || (controller && !check_column_names(&recipe->spec, error))) {
    return false;
  }
  Recipe old = {0};
  bool carried = recipe_start_like(&old, before, simulation->shared->map, error) &&
                 carry_settings(&recipe->spec, before, &old.spec.settings,
                                json_member(request, "params"), error);
  recipe_clear(&old);
  return carried;
}

static bool check_live(const Settings *settings, const Settings *before, Error *error) {
  for (size_t i = 0; i < settings->count; i++) {
    const Param *param = settings->items[i].param;
    if (!param->live && settings->items[i].value != before->items[i].value) {
      char field[sizeof error->field];
      snprintf(field, sizeof field, "params.%s", param->name);
      return FAIL(
          error, ERROR_INVALID, field,
          "%s cannot change in a live session; fork the session, and give the fork the new value",
          param->name);
    }
  }
  return true;
}

static bool moves_start(const Settings *settings, const Settings *before) {
  for (size_t i = 0; i < settings->count; i++) {
    const Setting *setting = &settings->items[i];
    if (setting->param->moves_start &&
        setting->value != settings_find(before, setting->param->name)->value) {
      return true;
    }
  }
  return false;
}

// The episode's time, as a schedule counts it.
static int64_t moves_made(const Simulation *simulation) {
  const Spec *spec = &simulation->model->spec;
  return simulation->state->episode_tick / spec->world->duration(spec).ticks_per_move;
}

// A value that is given now must win over the entries that have passed.
static bool override_passed_entries(Schedule *schedule, const Simulation *simulation,
                                    const Settings *settings, const cJSON *given, Error *error) {
  int64_t now = moves_made(simulation);
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, given) {
    const Setting *setting = settings_find(settings, member->string);
    const Setting *scheduled = schedule_latest(schedule, now, member->string);
    if (scheduled && scheduled->value != setting->value &&
        !schedule_override(schedule, now, setting)) {
      return FAIL(error, ERROR_LIMIT, "params",
                  "the schedule has set %s, and has no room to record your new value; give a "
                  "shorter schedule",
                  setting->param->name);
    }
  }
  return true;
}

static bool resolve_schedule(Recipe *recipe, const Simulation *simulation, const cJSON *request,
                             bool restarts, Error *error) {
  const cJSON *given = json_member(request, "schedule");
  const Schedule *old = simulation->model->spec.schedule;
  if (given && !recipe_read_schedule(recipe, given, error)) {
    return false;
  }
  if (!given && old && !(recipe->spec.schedule = schedule_copy(old))) {
    return FAIL_NO_MEMORY(error);
  }
  Schedule *schedule = (Schedule *)recipe->spec.schedule;
  if (!schedule) {
    return true;
  }
  if (restarts && !recipe->spec.world->restart) {
    schedule_drop_overrides(schedule); // the episode's ticks begin again
    return true;
  }
  return override_passed_entries(schedule, simulation, &recipe->spec.settings,
                                 json_member(request, "params"), error);
}

static bool is_simulations_spec(const Spec *spec, const Simulation *simulation) {
  JsonWriter writer = {0};
  json_open_object(&writer);
  recipe_write_brief(&writer, spec);
  json_close_object(&writer);
  const char *own = simulation->shared->spec;
  bool is_same = !writer.failed && writer.length == strlen(own) &&
                 memcmp(writer.text, own, writer.length) == 0;
  json_writer_free(&writer);
  return is_same;
}

static void write_spec(JsonWriter *writer, const Spec *spec, const Simulation *simulation,
                       bool live_only, bool restarts) {
  if (have_same_controller(spec, &simulation->model->spec)) {
    recipe_write_brief(writer, spec);
  } else {
    recipe_write_members(writer, spec);
  }
  json_boolean(json_at(writer, "adapt"), true);
  if (restarts) {
    json_boolean(json_at(writer, "restart"), true);
  } else if (!live_only && simulation->state->status == EPISODE_TRUNCATED) {
    json_boolean(json_at(writer, "prolong"), true);
  }
}

static bool resolve_spec(JsonWriter *writer, Recipe *recipe, const Simulation *simulation,
                         Map *new_map, const cJSON *request, bool live_only, Error *error) {
  const Spec *before = &simulation->model->spec;
  Spec *spec = &recipe->spec;
  if (!carry_recipe(recipe, simulation, new_map ? new_map : simulation->shared->map, request,
                    error)) {
    return false;
  }
  if (new_map && spec->world->suit_map) {
    spec->world->suit_map(spec);
  }
  if (!settings_read_json(&spec->settings, json_member(request, "params"), error) ||
      (live_only && !check_live(&spec->settings, &before->settings, error))) {
    return false;
  }
  if (!new_map && !check_settings_suit_map(spec, &before->settings, error)) {
    return false;
  }
  bool restarts = new_map || cJSON_IsTrue(json_member(request, "restart")) ||
                  moves_start(&spec->settings, &before->settings);
  if (!resolve_schedule(recipe, simulation, request, restarts, error)) {
    return false;
  }
  if (restarts || !is_simulations_spec(spec, simulation)) {
    write_spec(writer, spec, simulation, live_only, restarts);
  }
  return true;
}

// The engine has passed the present tick, so a new schedule's pose for it is part of the change.
static const cJSON *pose_asked_for(const Simulation *simulation, const cJSON *request) {
  const cJSON *pose = json_member(request, "pose");
  if (pose || simulation->state->status != EPISODE_RUNNING) {
    return pose;
  }
  const cJSON *entry = NULL;
  cJSON_ArrayForEach (entry, json_member(request, "schedule")) {
    if (json_number(entry, "tick", -1) == (double)moves_made(simulation) &&
        json_member(entry, "pose")) {
      pose = json_member(entry, "pose");
    }
  }
  return pose;
}

static void write_unless_empty(JsonWriter *writer, const char *key, const cJSON *object) {
  if (object && object->child) {
    json_tree(json_at(writer, key), object);
  }
}

// Only the changed state says how long its episode can last, so the change is tried. This is not
// part of applying it, because a stored change must always replay.
static bool check_schedule(const Simulation *simulation, Map *new_map, const char *text,
                           Error *error) {
  Simulation changed = {0};
  Map *map = new_map ? new_map : simulation->shared->map;
  if (!change_apply(&changed, simulation, map, text, error)) {
    return false;
  }
  bool is_reached = stages_check_reached(changed.model, changed.state, error);
  simulation_clear(&changed);
  return is_reached;
}

bool change_resolve(const Simulation *simulation, Map *new_map, const cJSON *request,
                    bool live_only, char **text, Error *error) {
  *text = NULL;
  JsonWriter writer = {0};
  json_open_object(&writer);
  Recipe recipe = {0};
  bool resolved = resolve_spec(&writer, &recipe, simulation, new_map, request, live_only, error);
  recipe_clear(&recipe);
  write_unless_empty(&writer, "pose", pose_asked_for(simulation, request));
  write_unless_empty(&writer, "network", json_member(request, "network"));
  json_close_object(&writer);
  bool changes_nothing = !writer.failed && writer.length == strlen("{}");
  if (resolved && !changes_nothing) {
    *text = json_take(&writer);
    resolved = *text || FAIL_NO_MEMORY(error);
  }
  json_writer_free(&writer);
  if (*text && json_member(request, "schedule")) {
    return check_schedule(simulation, new_map, *text, error);
  }
  return resolved;
}
