#include "experiments/plan.h"

#include "experiments/spec.h"
#include "json/reader.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const Readout summed_reward = {.name = "reward",
                               .meaning = "The sum of the rewards in the trial's last episode."};

void plan_free(Plan *plan) {
  if (!plan) {
    return;
  }
  for (size_t i = 0; i < plan->variant_count; i++) {
    recipe_clear(&plan->variants[i].recipe);
    for (size_t axis = 0; axis < plan->axis_count; axis++) {
      free(plan->variants[i].sweeps[axis].values);
    }
  }
  for (size_t i = 0; i < plan->axis_count; i++) {
    cJSON_Delete(plan->axes[i].values);
  }
  for (size_t i = 0; i < plan->measure_count; i++) {
    cJSON_Delete(plan->measures[i].shape);
  }
  free(plan->variants);
  map_release(plan->map);
  cJSON_Delete(plan->spec);
  free(plan);
}

size_t plan_find_axis(const Plan *plan, const char *name) {
  size_t index = 0;
  while (index < plan->axis_count && strcmp(plan->axes[index].name, name) != 0) {
    index++;
  }
  return index;
}

bool plan_varies(const Plan *plan, const char *name) {
  for (size_t i = 0; i < plan->coordinate_count; i++) {
    if (strcmp(plan->coordinates[i], name) == 0) {
      return true;
    }
  }
  return false;
}

Setting *plan_shared_setting(const Variant *variant, const char *name) {
  return json_member(variant->params, name) ? NULL
                                            : settings_find(&variant->recipe.spec.settings, name);
}

static bool is_shared(const Plan *plan, const char *name) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    if (plan_shared_setting(&plan->variants[i], name)) {
      return true;
    }
  }
  return false;
}

bool plan_takes(const Plan *plan, const char *name) {
  return is_shared(plan, name) && plan_find_axis(plan, name) == plan->axis_count;
}

void plan_offer_parameters(const Plan *plan, Suggestion *suggestion) {
  for (size_t i = 0; i < plan->parameter_count; i++) {
    suggestion_offer(suggestion, plan->parameters[i]->param->name);
  }
}

bool plan_check_taken(const Plan *plan, const char *part, const char *name, Error *error) {
  if (is_shared(plan, name)) {
    return true;
  }
  Suggestion suggestion = {.typed = name};
  plan_offer_parameters(plan, &suggestion);
  char field[sizeof error->field];
  snprintf(field, sizeof field, "%s.%s", part, name);
  if (suggestion_is_exact(&suggestion)) {
    return FAIL(error, ERROR_INVALID, field,
                "%s would change nothing, because each variant that has it sets its own value",
                field);
  }
  return FAIL(error, ERROR_INVALID, field,
              "%s: no controller of this experiment has that parameter%s", field,
              suggestion_text(&suggestion));
}

bool error_in_variant(Error *error, const Plan *plan, size_t variant) {
  const char *list = json_member(plan->spec, "variants") ? "variants" : "controllers";
  bool is_of_map = strncmp(error->field, "map", 3) == 0;
  if (!json_member(plan->spec, list) || is_of_map) {
    return false;
  }
  char place[40];
  snprintf(place, sizeof place, "%s[%zu]", list, variant);
  return error_within(error, place);
}

bool plan_check_condition(const Plan *plan, int64_t condition, Error *error) {
  if (condition < 0 || condition >= (int64_t)plan->condition_count) {
    return FAIL(error, ERROR_NOT_FOUND, "condition", "the experiment's conditions are 0 to %zu",
                plan->condition_count - 1);
  }
  return true;
}

const Variant *plan_variant_of(const Plan *plan, size_t condition) {
  assert(condition < plan->condition_count);
  const Variant *variant = plan->variants;
  while (condition >= variant->first_condition + variant->condition_count) {
    variant++;
  }
  return variant;
}
