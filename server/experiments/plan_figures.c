#include "experiments/plan_figures.h"

#include "codec/listed.h"
#include "codec/settings.h"
#include "experiments/condition.h"
#include "experiments/spec.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <stdio.h>
#include <string.h>

static bool check_offered(Suggestion *suggestion, const char *what, Error *error) {
  return suggestion_is_exact(suggestion) ||
         FAIL(error, ERROR_INVALID, "", "there is no %s \"%.80s\"%s", what, suggestion->typed,
              suggestion_text(suggestion));
}

// Any parameter will do, since --set may have pinned one that the figure sweeps.
static bool check_coordinate(const Plan *plan, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  suggestion_offer(&suggestion, "variant");
  suggestion_offer(&suggestion, "controller");
  plan_offer_parameters(plan, &suggestion);
  for (size_t i = 0; i < plan->axis_count; i++) {
    suggestion_offer(&suggestion, plan->axes[i].name);
  }
  return check_offered(&suggestion, "coordinate", error);
}

static bool check_quantity(const Plan *plan, const char *path, Error *error) {
  char name[100];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(path, "."), path);
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < plan->outcome_count; i++) {
    suggestion_offer(&suggestion, plan->world->outcomes[i]);
  }
  for (size_t i = 0; i < plan->measure_count; i++) {
    suggestion_offer(&suggestion, plan->measures[i].name);
  }
  return check_offered(&suggestion, "outcome, measure or average", error);
}

static bool check_curve(const Plan *plan, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < plan->curves.count; i++) {
    suggestion_offer(&suggestion, plan->curves.names[i]);
  }
  return check_offered(&suggestion, "curve of", error);
}

static bool check_figure(const Plan *plan, const cJSON *figure, Error *error) {
  bool is_curve = json_has_text(figure, "kind", "curve");
  if (is_curve && plan->curves.count == 0) {
    return FAIL(error, ERROR_INVALID, "kind", "this figure needs \"curves\" in the spec");
  }
  if (json_has_text(figure, "kind", "differences") && !plan->paired) {
    return FAIL(error, ERROR_INVALID, "kind", "this figure needs \"paired\": true in the spec");
  }
  const cJSON *of = json_member(figure, "of");
  for (const cJSON *path = first_listed(of); path; path = next_listed(of, path)) {
    bool known = is_curve ? check_curve(plan, path->valuestring, error)
                          : check_quantity(plan, path->valuestring, error);
    if (!known) {
      return false;
    }
  }
  const cJSON *where = json_member(figure, "where");
  const cJSON *kept = NULL;
  cJSON_ArrayForEach (kept, where) {
    if (!check_coordinate(plan, kept->string, error)) {
      return false;
    }
  }
  // A matrix's x and y are only labels.
  static const char *const keys[] = {"by", "x", "y"};
  size_t count = strcmp(json_text(figure, "kind"), "matrix") == 0 ? 1 : 3;
  for (size_t i = 0; i < count; i++) {
    const cJSON *name = json_member(figure, keys[i]);
    if (name && !check_coordinate(plan, name->valuestring, error)) {
      return false;
    }
  }
  return true;
}

bool plan_check_figures(const Plan *plan, Error *error) {
  const cJSON *figures = json_member(plan->spec, "figures");
  const cJSON *figure = NULL;
  int index = 0;
  cJSON_ArrayForEach (figure, figures) {
    if (!check_figure(plan, figure, error)) {
      char place[32];
      snprintf(place, sizeof place, "figures[%d]", index);
      return error_within(error, place);
    }
    index++;
  }
  return true;
}

static bool is_at(const Condition *condition, const char *name, const cJSON *value) {
  Setting setting;
  if (condition_setting(condition, name, &setting)) {
    Setting wanted = setting;
    return setting_read_json(&wanted, value, &(Error){0}) && wanted.value == setting.value;
  }
  const char *word = condition_word(condition, name);
  if (!word) {
    return cJSON_IsNull(value);
  }
  return cJSON_IsString(value) && strcmp(word, value->valuestring) == 0;
}

// As the report does, it ignores what does not vary.
bool plan_where_keeps(const Plan *plan, const cJSON *where, size_t condition) {
  Condition laid_out;
  const cJSON *values = NULL;
  cJSON_ArrayForEach (values, where) {
    plan_condition(plan, condition, &laid_out);
    const cJSON *value = first_listed(values);
    while (value && !is_at(&laid_out, values->string, value)) {
      value = next_listed(values, value);
    }
    if (!value && plan_varies(plan, values->string)) {
      return false;
    }
  }
  return true;
}
