#include "experiments/plan_columns.h"

#include "codec/fault.h"
#include "codec/json_sink.h"
#include "codec/listed.h"
#include "experiments/condition.h"
#include "experiments/curves.h"
#include "experiments/spec.h"
#include "sessions/column_names.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool variants_differ(const Plan *plan, const char *name) {
  const Setting *first = NULL;
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Setting *setting = settings_find(&plan->variants[i].recipe.spec.settings, name);
    // Two rules may have parameters of one name and different kinds.
    if (setting && first &&
        (setting->value != first->value || setting->param->type != first->param->type)) {
      return true;
    }
    first = first ? first : setting;
  }
  return false;
}

static void find_coordinates(Plan *plan) {
  bool any_named = false;
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Variant *variant = &plan->variants[i];
    any_named |= strcmp(variant->name, variant->recipe.spec.controller->name) != 0;
  }
  if (any_named) {
    plan->coordinates[plan->coordinate_count++] = "variant";
  }
  plan->coordinates[plan->coordinate_count++] = "controller";
  for (size_t i = 0; i < plan->parameter_count; i++) {
    const char *name = plan->parameters[i]->param->name;
    if (plan_find_axis(plan, name) == plan->axis_count && variants_differ(plan, name)) {
      plan->coordinates[plan->coordinate_count++] = name;
    }
  }
  for (size_t i = 0; i < plan->axis_count; i++) {
    plan->coordinates[plan->coordinate_count++] = plan->axes[i].name;
  }
}

static bool has_measure(const Plan *plan, const char *name) {
  for (size_t i = 0; i < plan->measure_count; i++) {
    if (strcmp(plan->measures[i].name, name) == 0) {
      return true;
    }
  }
  return false;
}

static size_t count_leaves(const cJSON *shape) {
  size_t count = !cJSON_IsArray(shape) && !cJSON_IsObject(shape);
  for (const cJSON *child = shape->child; child; child = child->next) {
    count += count_leaves(child);
  }
  return count;
}

// Takes `shape` over.
static bool add_measure(Plan *plan, const Readout *readout, cJSON *shape, Error *error) {
  size_t count = shape ? count_leaves(shape) : 1;
  if (plan->measure_count == MEASURES_MAX ||
      (plan->value_count + count) * plan->condition_count > AVERAGED_VALUES_MAX) {
    cJSON_Delete(shape);
    return FAIL(error, ERROR_LIMIT, "averages",
                "with %s, the conditions have more than the limit of %d numbers to average",
                readout->name, AVERAGED_VALUES_MAX);
  }
  for (size_t i = 0; i < plan->variant_count; i++) {
    Variant *variant = &plan->variants[i];
    variant->readouts[plan->measure_count] =
        readout == &summed_reward ? readout : readout_find(&variant->recipe.spec, readout->name);
  }
  plan->measures[plan->measure_count++] =
      (Measure){readout->name, readout->meaning, shape, plan->value_count, count};
  plan->value_count += count;
  return true;
}

// A field that is a column already is passed over.
static bool add_column(Plan *plan, const Readout *readout, Error *error) {
  if (has_measure(plan, readout->name) || plan_varies(plan, readout->name)) {
    return true;
  }
  return add_measure(plan, readout, NULL, error);
}

static bool add_default_columns(Plan *plan, Error *error) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Readout *readout = NULL;
    for (size_t j = 0; (readout = readout_at(&plan->variants[i].recipe.spec, j)); j++) {
      if ((readout->flags & READOUT_MEASURE) && !add_column(plan, readout, error)) {
        return false;
      }
    }
  }
  return true;
}

static bool add_named_column(Plan *plan, const char *name, Error *error) {
  if (strcmp(name, summed_reward.name) == 0) {
    return add_column(plan, &summed_reward, error);
  }
  Suggestion suggestion = {.typed = name};
  suggestion_offer(&suggestion, summed_reward.name);
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Variant *variant = &plan->variants[i];
    const Readout *readout = NULL;
    for (size_t j = 0; (readout = readout_at(&variant->recipe.spec, j)); j++) {
      if ((readout->flags & READOUT_ON_REQUEST) || readout == variant->outcome) {
        continue;
      }
      if (strcmp(readout->name, name) == 0) {
        return add_column(plan, readout, error);
      }
      suggestion_offer(&suggestion, readout->name);
    }
  }
  return FAIL(error, ERROR_INVALID, "measures", "there is no measure \"%.80s\"%s", name,
              suggestion_text(&suggestion));
}

// The field as it is when the variant's first trial starts.
static cJSON *read_shape(const Plan *plan, const Variant *variant, const Readout *readout,
                         Error *error) {
  Condition condition;
  plan_condition(plan, variant->first_condition, &condition);
  // The plan may be a stored one. Whether a new one may start is checked before it runs.
  condition.spec.is_under_way = true;
  Model *model = condition_model(plan, &condition, simd_best(), error);
  if (!model) {
    return NULL;
  }
  JsonWriter writer = {0};
  State *state = state_allocate(&model->layout);
  if (state) {
    JsonSink sink = json_sink(&writer);
    episode_start(model, state, condition.seed, NULL);
    readout->write(&sink.sink, model, state);
  }
  JsonFault fault = {true, "", "out of memory"};
  cJSON *shape = state && !writer.failed ? json_parse(writer.text, writer.length, &fault) : NULL;
  if (!shape) {
    error_from_fault(error, &fault);
  }
  json_writer_free(&writer);
  free(state);
  plan->world->model_destroy(model);
  return shape;
}

static bool add_average(Plan *plan, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Readout *readout = NULL;
    for (size_t j = 0; (readout = readout_at(&plan->variants[i].recipe.spec, j)); j++) {
      if (strcmp(readout->name, name) == 0) {
        cJSON *shape = read_shape(plan, &plan->variants[i], readout, error);
        return shape && add_measure(plan, readout, shape, error);
      }
      suggestion_offer(&suggestion, readout->name);
    }
  }
  return FAIL(error, ERROR_INVALID, "averages", "there is no field \"%.80s\" to average%s", name,
              suggestion_text(&suggestion));
}

static void count_outcomes(Plan *plan) {
  while (plan->world->outcomes[plan->outcome_count]) {
    plan->outcome_count++;
  }
  assert(plan->outcome_count <= OUTCOMES_MAX);
  // A rule that runs in a client can diverge too.
  bool can_diverge = false;
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Controller *controller = plan->variants[i].recipe.spec.controller;
    can_diverge |= controller->can_diverge || controller->takes_actions;
  }
  if (!can_diverge) {
    plan->outcome_count--; // "diverged" is the last
  }
}

// A stored spec lists its measures, so one that a later release adds cannot make it unreadable.
static bool is_measure(const Plan *plan, const char *name) {
  const cJSON *measures = json_member(plan->spec, "measures");
  if (measures) {
    return listed_has_text(measures, name);
  }
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Readout *readout = readout_find(&plan->variants[i].recipe.spec, name);
    if (readout && (readout->flags & READOUT_MEASURE)) {
      return true;
    }
  }
  return false;
}

// Against the columns that this experiment has, which may be another variant's measures.
static bool check_rule_params(const Plan *plan, const Spec *spec, Error *error) {
  for (ParamTables table = spec->controller->params; spec->rule && table && *table; table++) {
    for (const Param *param = *table; param->name; param++) {
      if (is_fixed_column(param->name) || is_measure(plan, param->name)) {
        return refuse_column_name(param->name, error);
      }
    }
  }
  return true;
}

static bool find_measures(Plan *plan, Error *error) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    plan->variants[i].outcome = readout_find(&plan->variants[i].recipe.spec, "outcome");
  }
  const cJSON *measures = json_member(plan->spec, "measures");
  if (!measures && !add_default_columns(plan, error)) {
    return false;
  }
  for (const cJSON *name = first_listed(measures); name; name = next_listed(measures, name)) {
    if (!add_named_column(plan, name->valuestring, error)) {
      return false;
    }
  }
  const cJSON *averages = json_member(plan->spec, "averages");
  for (const cJSON *name = first_listed(averages); name; name = next_listed(averages, name)) {
    if (!has_measure(plan, name->valuestring) && !add_average(plan, name->valuestring, error)) {
      return false;
    }
  }
  return true;
}

static bool add_differences(Plan *plan, Error *error) {
  plan->first_difference = plan->value_count;
  if (!plan->paired) {
    return true;
  }
  plan->value_count += plan->outcome_count + plan->measure_count;
  if (plan->value_count * plan->condition_count > AVERAGED_VALUES_MAX) {
    return FAIL(error, ERROR_LIMIT, "paired",
                "with their differences, the conditions have more than the limit of %d numbers to "
                "average; list fewer measures",
                AVERAGED_VALUES_MAX);
  }
  return true;
}

bool plan_find_columns(Plan *plan, Error *error) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    if (!check_rule_params(plan, &plan->variants[i].recipe.spec, error)) {
      return error_in_variant(error, plan, i);
    }
  }
  find_coordinates(plan);
  count_outcomes(plan);
  if (!find_measures(plan, error) || !add_differences(plan, error)) {
    return false;
  }
  return curves_plan(plan, error);
}
