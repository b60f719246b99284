// What the daemon needs to know of a spec's figures, which the report draws.
#pragma once

#include "experiments/plan.h"

// Checks the names in them. This is the last step of plan_read.
bool plan_check_figures(const Plan *plan, Error *error);
// Whether a figure's "where", which may be NULL, keeps the condition.
bool plan_where_keeps(const Plan *plan, const cJSON *where, size_t condition);
