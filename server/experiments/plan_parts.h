// The steps of plan_read that have files of their own.
#pragma once

#include "experiments/plan.h"
#include "json/suggestion.h"

#include <string.h>

// Reads the axes, and counts each variant's conditions.
bool plan_read_axes(Plan *plan, Error *error);
// Finds the coordinates, measures and outcomes.
bool plan_find_columns(Plan *plan, Error *error);
// Checks the names in the spec's figures.
bool plan_check_figures(const Plan *plan, Error *error);

// Whether it is a coordinate.
bool plan_varies(const Plan *plan, const char *name);
// The index of the axis of that name, or `axis_count`.
size_t plan_find_axis(const Plan *plan, const char *name);
// The variant's setting of that name, unless it sets that itself; NULL otherwise.
Setting *plan_shared_setting(const Variant *variant, const char *name);
void plan_offer_parameters(const Plan *plan, Suggestion *suggestion);
// Refuses a shared parameter or an axis that no variant would take. `part` is where it stands.
bool plan_check_taken(const Plan *plan, const char *part, const char *name, Error *error);

// Puts `place` before the error's field and message. Returns false.
bool error_within(Error *error, const char *place);

static inline bool suggestion_is_exact(const Suggestion *suggestion) {
  return suggestion->nearest && strcmp(suggestion->nearest, suggestion->typed) == 0;
}

// The first of a list, or the bare value that stands for a list of one.
static inline const cJSON *first_listed(const cJSON *list) {
  return list && cJSON_IsArray(list) ? list->child : list;
}

static inline const cJSON *next_listed(const cJSON *list, const cJSON *item) {
  return item == list ? NULL : item->next;
}
