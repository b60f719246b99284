// A step of plan_read, once the conditions are counted.
#pragma once

#include "experiments/plan.h"

// Finds what the results hold: the coordinates, outcomes, measures, differences and curves.
bool plan_find_columns(Plan *plan, Error *error);
