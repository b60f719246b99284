#include "experiments/plan.h"

#include "base/random.h"
#include "codec/json_sink.h"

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

void condition_write_coordinate(Sink *sink, const Condition *condition, const char *name) {
  const Setting *setting = settings_find(&condition->spec.settings, name);
  if (setting) {
    write_setting(sink, setting);
  } else if (strcmp(name, "variant") == 0) {
    sink_word(sink, condition->variant->name);
  } else {
    sink_word(sink, strcmp(name, "controller") == 0 ? condition->spec.controller->name : NULL);
  }
}

static uint64_t seed_of_value(uint64_t seed, const Setting *setting) {
  const Param *param = setting->param;
  seed = seed_derive(seed, param->name);
  if (param->type == PARAM_CHOICE) {
    return seed_derive(seed, param->choices[(size_t)setting->value]);
  }
  char digits[32];
  snprintf(digits, sizeof digits, "%.17g", setting->value);
  return seed_derive(seed, digits);
}

bool plan_check_condition(const Plan *plan, int64_t condition, Error *error) {
  return (condition >= 0 && condition < (int64_t)plan->condition_count) ||
         FAIL(error, ERROR_NOT_FOUND, "condition", "the experiment's conditions are 0 to %zu",
              plan->condition_count - 1);
}

const Variant *plan_variant_of(const Plan *plan, size_t condition) {
  const Variant *variant = plan->variants;
  while (condition >= variant->first_condition + variant->condition_count) {
    variant++;
  }
  return variant;
}

void plan_condition(const Plan *plan, size_t index, Condition *condition) {
  const Variant *variant = plan_variant_of(plan, index);
  condition->variant = variant;
  condition->spec = variant->recipe.spec;
  Settings *settings = &condition->spec.settings;

  // Each coordinate adds a term of its own, so neither the order of the axes nor their other values
  // matter.
  uint64_t variant_seed = seed_derive(plan->seed, variant->name);
  condition->seed = variant_seed;
  size_t rest = index - variant->first_condition;
  for (size_t axis = plan->axis_count; axis-- > 0;) {
    const Sweep *sweep = &variant->sweeps[axis];
    if (sweep->count) {
      settings->items[sweep->setting].value = sweep->values[rest % sweep->count];
      rest /= sweep->count;
      condition->seed += seed_of_value(variant_seed, &settings->items[sweep->setting]);
    }
  }
  condition->seed &= SEED_MAX;
  condition->episodes = (int64_t)settings->items[settings->count - 1].value;
}

uint64_t condition_trial_seed(const Condition *condition, int64_t trial) {
  return (condition->seed + (uint64_t)trial) & SEED_MAX;
}

Model *condition_model(const Plan *plan, const Condition *condition, Simd simd, Error *error) {
  Model *model = plan->world->model_create(&condition->spec, simd, error);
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
  json_writer_free(&place);
  return NULL;
}
