// The plan that a run's folder keeps.
#pragma once

#include "experiments/plan.h"

Plan *plan_read_folder(const char *folder, Error *error);
// Fails with ERROR_CONFLICT unless that is equal to `plan`. Both are read by this version, so a
// parameter that is newer than the folder makes no difference.
bool plan_check_folder(const Plan *plan, const char *folder, Error *error);
bool plan_write_folder(const Plan *plan, const char *folder, Error *error);
