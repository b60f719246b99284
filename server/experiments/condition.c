#include "experiments/condition.h"

#include "base/random.h"
#include "codec/json_sink.h"
#include "experiments/plan_schedule.h"
#include "experiments/spec.h"

#include <stdio.h>
#include <string.h>

static void write_setting(Sink *sink, const Setting *setting) {
  const Param *param = setting->param;
  if (param->type == PARAM_CHOICE) {
    sink_word(sink, param->choices[(size_t)setting->value]);
  } else if (param->type == PARAM_BOOLEAN) {
    sink_boolean(sink, setting->value != 0);
  } else if (param->type == PARAM_REAL) {
    sink_real(sink, (float)setting->value);
  } else if (param->optional && setting->value == PARAM_UNSET) {
    sink_word(sink, NULL);
  } else {
    sink_integer(sink, (int64_t)setting->value);
  }
}

bool condition_setting(const Condition *condition, const char *name, Setting *setting) {
  if (!is_scheduled_name(name)) {
    const Setting *found = settings_find(&condition->spec.settings, name);
    *setting = found ? *found : (Setting){0};
    return found != NULL;
  }
  size_t axis = plan_find_axis(condition->plan, name);
  if (axis == condition->plan->axis_count || condition->variant->sweeps[axis].count == 0) {
    return false;
  }
  const Sweep *sweep = &condition->variant->sweeps[axis];
  *setting = (Setting){sweep->param, sweep->values[condition->places[axis]]};
  return true;
}

const char *condition_word(const Condition *condition, const char *name) {
  if (strcmp(name, "variant") == 0) {
    return condition->variant->name;
  }
  return strcmp(name, "controller") == 0 ? condition->spec.controller->name : NULL;
}

void condition_write_coordinate(Sink *sink, const Condition *condition, const char *name) {
  Setting setting;
  if (condition_setting(condition, name, &setting)) {
    write_setting(sink, &setting);
  } else {
    sink_word(sink, condition_word(condition, name));
  }
}

static uint64_t seed_of_value(uint64_t seed, const char *axis, const Setting *setting) {
  const Param *param = setting->param;
  seed = seed_derive(seed, axis);
  if (param->type == PARAM_CHOICE) {
    return seed_derive(seed, param->choices[(size_t)setting->value]);
  }
  char digits[32];
  snprintf(digits, sizeof digits, "%.17g", setting->value);
  return seed_derive(seed, digits);
}

static void apply_value(Condition *condition, const Sweep *sweep, double value) {
  Spec *spec = &condition->spec;
  if (sweep->target == SWEEP_SETTING) {
    settings_choose(&spec->settings, &spec->settings.items[sweep->index], value);
    return;
  }
  if (spec->schedule != &condition->schedule) {
    condition->schedule = *spec->schedule;
    spec->schedule = &condition->schedule;
  }
  sweep_apply_scheduled(sweep, value, &condition->schedule);
}

void plan_condition(const Plan *plan, size_t index, Condition *condition) {
  const Variant *variant = plan_variant_of(plan, index);
  condition->plan = plan;
  condition->variant = variant;
  condition->spec = variant->recipe.spec;
  condition->spec.is_under_way = plan->is_stored;
  const Settings *settings = &condition->spec.settings;

  // Each coordinate adds a term of its own, so neither the order of the axes nor their other values
  // matter. Paired variants share their seeds, so nothing that sets them apart may add a term.
  uint64_t base = seed_derive(plan->seed, plan->paired ? "paired" : variant->name);
  condition->seed = base;
  size_t rest = index - variant->first_condition;
  for (size_t axis = plan->axis_count; axis-- > 0;) {
    const Sweep *sweep = &variant->sweeps[axis];
    if (sweep->count == 0) {
      continue;
    }
    condition->places[axis] = rest % sweep->count;
    rest /= sweep->count;
    Setting setting = {sweep->param, sweep->values[condition->places[axis]]};
    apply_value(condition, sweep, setting.value);
    if (!plan->paired || plan->axes[axis].is_common) {
      condition->seed += seed_of_value(base, plan->axes[axis].name, &setting);
    }
  }
  condition->seed &= SEED_MAX;
  condition->episodes = (int64_t)settings->items[settings->count - 1].value;
}

// Where the first variant is swept and the condition's is not, this is the place of the value that
// the condition has, or else the first.
static size_t place_in_baseline(const Plan *plan, const Condition *condition, size_t axis) {
  if (condition->variant->sweeps[axis].count) {
    return condition->places[axis];
  }
  const Sweep *sweep = &plan->variants[0].sweeps[axis];
  const Setting *own = settings_find(&condition->spec.settings, plan->axes[axis].name);
  for (size_t place = 0; own && place < sweep->count; place++) {
    if (sweep->values[place] == own->value) {
      return place;
    }
  }
  return 0;
}

size_t condition_baseline(const Plan *plan, const Condition *condition) {
  size_t index = 0;
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    size_t count = plan->variants[0].sweeps[axis].count;
    if (count) {
      index = index * count + place_in_baseline(plan, condition, axis);
    }
  }
  return index;
}

uint64_t condition_trial_seed(const Condition *condition, int64_t trial) {
  return (condition->seed + (uint64_t)trial) & SEED_MAX;
}

Model *condition_model(const Plan *plan, const Condition *condition, Simd simd, Error *error) {
  Model *model = model_create(&condition->spec, simd, error);
  if (model) {
    return model;
  }
  JsonWriter place = {0};
  JsonSink sink = json_sink(&place);
  for (size_t i = 0; i < plan->coordinate_count; i++) {
    const char *name = plan->coordinates[i];
    condition_write_coordinate(sink_at(&sink.sink, name), condition, name);
  }
  Error cause = *error;
  error_set(error, cause.kind, cause.field, "%s (at %.*s)", cause.message,
            place.failed ? 0 : (int)place.length, place.failed ? "" : place.text);
  error->line = cause.line;
  error->column = cause.column;
  json_writer_free(&place);
  return NULL;
}
