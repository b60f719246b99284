#include "experiments/plan_write.h"

#include "codec/settings.h"
#include "json/reader.h"

static void copy_member(JsonWriter *writer, const Plan *plan, const char *key) {
  const cJSON *value = json_member(plan->spec, key);
  if (value) {
    json_tree(json_at(writer, key), value);
  }
}

static void write_map(JsonWriter *writer, const Plan *plan) {
  if (plan->map_name) {
    json_string(writer, plan->map_name);
  } else {
    json_raw(writer, plan->map->json, plan->map->json_length);
  }
}

static bool preset_gives(const Param *choice, const char *name) {
  for (size_t i = 0; choice->presets && choice->choices[i]; i++) {
    for (const ParamDefault *given = choice->presets[i]; given && given->name; given++) {
      if (strcmp(given->name, name) == 0) {
        return true;
      }
    }
  }
  return false;
}

// Whether one of the variant's axes, such as that of the robot, sets the parameter too.
static bool axis_gives(const Plan *plan, const Variant *variant, const char *name) {
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    const Sweep *sweep = &variant->sweeps[axis];
    if (sweep->count && sweep->target == SWEEP_SETTING && preset_gives(sweep->param, name)) {
      return true;
    }
  }
  return false;
}

static bool is_shared(const Plan *plan, const char *name) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    if (axis_gives(plan, &plan->variants[i], name)) {
      return false;
    }
  }
  return !plan_varies(plan, name);
}

// Whether the setting stands in the variant's params. A value that is written there would overrule
// a preset, so one that follows an axis's presets is left out.
static bool is_own(const Plan *plan, const Variant *variant, const Setting *setting) {
  const char *name = setting->param->name;
  size_t axis = plan_find_axis(plan, name);
  if (axis < plan->axis_count) {
    return variant->sweeps[axis].count == 0;
  }
  if (axis_gives(plan, variant, name)) {
    return setting->is_given;
  }
  return !is_shared(plan, name);
}

static void write_variant(JsonWriter *writer, const Plan *plan, const Variant *variant) {
  const Spec *spec = &variant->recipe.spec;
  json_open_object(writer);
  json_string(json_at(writer, "name"), variant->name);
  controller_write_json(json_at(writer, "controller"), spec);
  json_open_object(json_at(writer, "params"));
  for (size_t i = 0; i < spec->settings.count; i++) {
    const Setting *setting = &spec->settings.items[i];
    if (is_own(plan, variant, setting)) {
      setting_write_json(json_at(writer, setting->param->name), setting);
    }
  }
  json_close_object(writer);
  if (variant->schedule) {
    json_tree(json_at(writer, "schedule"), variant->schedule);
  }
  if (variant->paper) {
    json_tree(json_at(writer, "paper"), variant->paper);
  }
  json_close_object(writer);
}

static void write_shared(JsonWriter *writer, const Plan *plan) {
  json_open_object(writer);
  for (size_t i = 0; i < plan->parameter_count; i++) {
    const char *name = plan->parameters[i]->param->name;
    if (is_shared(plan, name)) {
      setting_write_json(json_at(writer, name), plan->parameters[i]);
    }
  }
  json_close_object(writer);
}

static void write_axis(JsonWriter *writer, const Plan *plan, size_t axis) {
  const Variant *variant = plan->variants;
  while (!variant->sweeps[axis].count) {
    variant++;
  }
  const Sweep *sweep = &variant->sweeps[axis];
  json_open_list(json_at(writer, plan->axes[axis].name));
  for (size_t i = 0; i < sweep->count; i++) {
    setting_write_json(writer, &(Setting){sweep->param, sweep->values[i]});
  }
  json_close_list(writer);
}

void plan_write_spec(JsonWriter *writer, const Plan *plan) {
  json_open_object(writer);
  copy_member(writer, plan, "name");
  copy_member(writer, plan, "description");
  json_string(json_at(writer, "world"), plan->world->name);
  json_integer(json_at(writer, "trials"), plan->trials);
  json_integer(json_at(writer, "seed"), (int64_t)plan->seed);
  json_boolean(json_at(writer, "summaries_only"), plan->summaries_only);
  if (plan->paired) {
    json_boolean(json_at(writer, "paired"), true);
  }
  json_open_list(json_at(writer, "variants"));
  for (size_t i = 0; i < plan->variant_count; i++) {
    write_variant(writer, plan, &plan->variants[i]);
  }
  json_close_list(writer);
  json_open_object(json_at(writer, "axes"));
  for (size_t i = 0; i < plan->axis_count; i++) {
    write_axis(writer, plan, i);
  }
  json_close_object(writer);
  write_shared(json_at(writer, "params"), plan);
  copy_member(writer, plan, "schedule");
  json_open_list(json_at(writer, "measures"));
  for (size_t i = 0; i < plan->measure_count && !plan->measures[i].shape; i++) {
    json_string(writer, plan->measures[i].name);
  }
  json_close_list(writer);
  copy_member(writer, plan, "averages");
  copy_member(writer, plan, "curves");
  copy_member(writer, plan, "figures");
  write_map(json_at(writer, "map"), plan);
  json_close_object(writer);
}

void condition_write_session(JsonWriter *writer, const Plan *plan, const Condition *condition,
                             int64_t trial) {
  json_open_object(writer);
  Spec spec = condition->spec;
  spec.settings.count--; // "episodes"
  recipe_write_members(writer, &spec);
  json_integer(json_at(writer, "seed"), (int64_t)condition_trial_seed(condition, trial));
  write_map(json_at(writer, "map"), plan);
  json_close_object(writer);
}
