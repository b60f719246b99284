#include "experiments/plan_axes.h"

#include "codec/settings.h"
#include "experiments/plan_schedule.h"
#include "experiments/spec.h"
#include "json/reader.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool fail_too_many(Error *error) {
  return FAIL(error, ERROR_LIMIT, "axes", "the axes make more than the limit of %d conditions",
              CONDITIONS_MAX);
}

static bool list_range(cJSON *list, const cJSON *range, Error *error) {
  double from = json_member(range, "from")->valuedouble;
  const cJSON *given_step = json_member(range, "step");
  double step = given_step ? given_step->valuedouble : 1;
  // The slack keeps 0.3 in the range from 0 to 0.3 by 0.1.
  double steps = floor((json_member(range, "to")->valuedouble - from) / step + 1e-9);
  if (steps < 0) {
    return FAIL(error, ERROR_INVALID, "axes", "axes.%.80s: \"to\" is below \"from\"",
                range->string);
  }
  if (steps >= CONDITIONS_MAX) {
    return fail_too_many(error);
  }
  for (int i = 0; i <= (int)steps; i++) {
    double value = from + i * step;
    bool rounded_off_zero = i > 0 && fabs(value) < step * 1e-9;
    if (!cJSON_AddItemToArray(list, cJSON_CreateNumber(rounded_off_zero ? 0 : value))) {
      return FAIL_NO_MEMORY(error);
    }
  }
  return true;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A value given twice would give the same trials twice, to be counted as independent.
static bool check_distinct(const Axis *axis, const Sweep *sweep, Error *error) {
  assert(sweep->count > 0);
  double *sorted = malloc(sweep->count * sizeof *sorted);
  if (!sorted) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(sorted, sweep->values, sweep->count * sizeof *sorted);
  qsort(sorted, sweep->count, sizeof *sorted, compare_doubles);
  bool distinct = true;
  for (size_t i = 1; i < sweep->count; i++) {
    distinct = distinct && sorted[i] != sorted[i - 1];
  }
  free(sorted);
  return distinct ||
         FAIL(error, ERROR_INVALID, "axes", "axes.%s has the same value twice", axis->name);
}

static bool read_sweep(const Axis *axis, Sweep *sweep, Error *error) {
  Setting setting = {sweep->param};
  sweep->values = malloc((size_t)cJSON_GetArraySize(axis->values) * sizeof *sweep->values);
  if (!sweep->values) {
    return FAIL_NO_MEMORY(error);
  }
  const cJSON *value = NULL;
  cJSON_ArrayForEach (value, axis->values) {
    if (!setting_read_json(&setting, value, error)) {
      char place[sizeof error->field];
      snprintf(place, sizeof place, "axes.%s[%zu]", axis->name, sweep->count);
      *error->field = '\0';
      return error_within(error, place);
    }
    sweep->values[sweep->count++] = setting.value;
  }
  return check_distinct(axis, sweep, error);
}

// False if the variant is not swept on the axis.
static bool find_target(Sweep *sweep, const Variant *variant, const char *axis) {
  if (is_scheduled_name(axis)) {
    return sweep_find_scheduled(sweep, variant, axis);
  }
  const Setting *setting = plan_shared_setting(variant, axis);
  if (setting) {
    *sweep = (Sweep){.param = setting->param,
                     .target = SWEEP_SETTING,
                     .index = (size_t)(setting - variant->recipe.spec.settings.items)};
  }
  return setting != NULL;
}

static bool check_swept(const Plan *plan, const char *axis, Error *error) {
  if (!is_scheduled_name(axis)) {
    return plan_check_taken(plan, "axes", axis, error);
  }
  for (size_t i = 0; i < plan->variant_count; i++) {
    if (find_target(&(Sweep){0}, &plan->variants[i], axis)) {
      return true;
    }
  }
  return refuse_scheduled_axis(axis, error);
}

static bool count_conditions(Plan *plan, Variant *variant, Error *error) {
  variant->first_condition = plan->condition_count;
  variant->condition_count = 1;
  for (size_t i = 0; i < plan->axis_count; i++) {
    Sweep *sweep = &variant->sweeps[i];
    if (find_target(sweep, variant, plan->axes[i].name)) {
      if (!read_sweep(&plan->axes[i], sweep, error)) {
        return false;
      }
      variant->condition_count *= sweep->count;
    } else {
      plan->axes[i].is_common = false;
    }
    if (plan->condition_count + variant->condition_count > CONDITIONS_MAX) {
      return fail_too_many(error);
    }
  }
  plan->condition_count += variant->condition_count;
  return true;
}

bool plan_read_axes(Plan *plan, Error *error) {
  const cJSON *axes = json_member(plan->spec, "axes");
  const cJSON *given = NULL;
  cJSON_ArrayForEach (given, axes) {
    Axis *axis = &plan->axes[plan->axis_count++];
    axis->name = given->string;
    axis->is_common = true;
    axis->values = cJSON_IsArray(given) ? cJSON_Duplicate(given, true) : cJSON_CreateArray();
    if (!axis->values) {
      return FAIL_NO_MEMORY(error);
    }
    if (!check_swept(plan, axis->name, error) ||
        (cJSON_IsObject(given) && !list_range(axis->values, given, error))) {
      return false;
    }
  }
  for (size_t i = 0; i < plan->variant_count; i++) {
    if (!count_conditions(plan, &plan->variants[i], error)) {
      return false;
    }
  }
  return true;
}
