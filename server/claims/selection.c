#include "claims/selection.h"

#include "codec/listed.h"
#include "experiments/spec.h"
#include "json/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENOUGH_EQUAL_VALUES = 30 };

static const Binding *binding_of(const Selection *selection, const char *name) {
  const Binding *binding = selection->bindings;
  while (binding && strcmp(binding->name, name) != 0) {
    binding = binding->outer;
  }
  return binding;
}

static bool is_among(const cJSON *value, const cJSON *list) {
  for (const cJSON *item = first_listed(list); item; item = next_listed(list, item)) {
    if (cJSON_Compare(item, value, true)) {
      return true;
    }
  }
  return false;
}

static bool is_chosen(const Selection *selection, const cJSON *coordinates) {
  for (const Binding *binding = selection->bindings; binding; binding = binding->outer) {
    if (*binding->name != '$' && binding_of(selection, binding->name) == binding &&
        !is_among(json_member(coordinates, binding->name), binding->value)) {
      return false;
    }
  }
  const cJSON *gap = selection->gap;
  if (!gap) {
    return true;
  }
  const cJSON *first = json_member(gap, "of")->child;
  double apart = json_number(coordinates, first->valuestring, (double)NAN) -
                 json_number(coordinates, first->next->valuestring, (double)NAN);
  apart = cJSON_IsTrue(json_member(gap, "either_way")) ? fabs(apart) : apart;
  return apart >= json_number(gap, "from", 0) && apart <= json_number(gap, "to", 0);
}

static const cJSON *follow_path(const Selection *selection, const cJSON *part, const char *path) {
  char steps[100];
  snprintf(steps, sizeof steps, "%s", path);
  char *rest = steps;
  for (const char *step = NULL; part && (step = strsep(&rest, "."));) {
    if (cJSON_IsArray(part)) {
      const Binding *binding = binding_of(selection, step);
      part = cJSON_GetArrayItem(part,
                                binding ? binding->value->valueint : (int)strtol(step, NULL, 10));
    } else {
      part = json_member(part, step);
    }
  }
  return part;
}

typedef struct {
  double count, sum, squares, min, max;
  bool is_rate;
} Pool;

static void add_condition(Pool *pool, const Selection *selection, const cJSON *condition,
                          const cJSON *names) {
  const char *name = first_listed(names)->valuestring;
  const cJSON *outcomes = json_member(condition, "outcomes");
  const cJSON *measure = follow_path(selection, json_member(condition, "measures"), name);
  if (json_member(outcomes, name)) {
    pool->count += json_number(condition, "trials", 0);
    for (const cJSON *each = first_listed(names); each; each = next_listed(names, each)) {
      pool->sum += json_number(json_member(outcomes, each->valuestring), "count", 0);
    }
    pool->is_rate = true;
  } else if (json_member(measure, "count")) {
    double count = json_number(measure, "count", 0);
    double mean = json_number(measure, "mean", 0);
    double deviation = json_number(measure, "sd", 0);
    pool->is_rate = json_member(measure, "is_rate") != NULL;
    pool->count += count;
    pool->sum += pool->is_rate ? round(count * mean) : count * mean;
    pool->squares += (count - 1) * deviation * deviation + count * mean * mean;
    pool->min = fmin(pool->min, json_number(measure, "min", (double)NAN));
    pool->max = fmax(pool->max, json_number(measure, "max", (double)NAN));
  }
}

static bool is_known(const cJSON *summary, const char *name) {
  char head[100];
  snprintf(head, sizeof head, "%.*s", (int)strcspn(name, "."), name);
  cJSON word = {.type = cJSON_String, .valuestring = head};
  return json_member(json_member(summary, "measures"), head) ||
         is_among(&word, json_member(summary, "outcomes"));
}

bool selection_pool(const Selection *selection, const cJSON *names, const char *take, double z,
                    Estimate *estimate, Error *error) {
  const char *name = cJSON_GetStringValue(first_listed(names));
  if (!name || !is_known(selection->summary, name)) {
    return FAIL(error, ERROR_NOT_FOUND, "", "there is no outcome or measure %s", name ? name : "");
  }
  Pool pool = {.min = (double)NAN, .max = (double)NAN};
  bool any_chosen = false;
  const cJSON *conditions = json_member(selection->summary, "conditions");
  const cJSON *condition = NULL;
  cJSON_ArrayForEach (condition, conditions) {
    if (is_chosen(selection, json_member(condition, "coordinates"))) {
      any_chosen = true;
      add_condition(&pool, selection, condition, names);
    }
  }
  if (!any_chosen) {
    return FAIL(error, ERROR_NOT_FOUND, "", "no condition has those coordinates");
  }
  if (take) {
    double extreme = strcmp(take, "min") == 0 ? pool.min : pool.max;
    *estimate = (Estimate){extreme, extreme, extreme};
  } else if (pool.is_rate) {
    *estimate = estimate_rate(pool.sum, pool.count, z);
  } else {
    double mean = pool.sum / pool.count;
    double variance = fmax(0, pool.squares - mean * pool.sum) / (pool.count - 1);
    *estimate = estimate_mean(mean, sqrt(variance), pool.count, z);
    // A few values that happen to be equal do not show that the next would be.
    if (pool.min == pool.max && pool.count < ENOUGH_EQUAL_VALUES) {
      *estimate = (Estimate){mean, -HUGE_VAL, HUGE_VAL};
    }
  }
  return true;
}
