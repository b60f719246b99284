// A parameter that varies is a column of an experiment's results, so a rule's parameter may not
// have the name of another column.
#pragma once

#include "sessions/recipe.h"

// Whether the results of any experiment can have it.
bool is_fixed_column(const char *name);
// Always returns false.
bool refuse_column_name(const char *name, Error *error);
// For a rule that a user gives now. A stored session is not checked again, because a later release
// may add a measure with the name of one of its parameters.
bool check_column_names(const Spec *spec, Error *error);
