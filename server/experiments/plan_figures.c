#include "experiments/plan_parts.h"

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
  for (size_t i = 0; i < plan->variant_count; i++) {
    const Settings *settings = &plan->variants[i].recipe.spec.settings;
    for (size_t j = 0; j < settings->count; j++) {
      suggestion_offer(&suggestion, settings->items[j].param->name);
    }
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

static bool check_figure(const Plan *plan, const cJSON *figure, Error *error) {
  const cJSON *of = json_member(figure, "of");
  for (const cJSON *path = first_listed(of); path; path = next_listed(of, path)) {
    if (!check_quantity(plan, path->valuestring, error)) {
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
  size_t count = strcmp(json_member(figure, "kind")->valuestring, "matrix") == 0 ? 1 : 3;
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
