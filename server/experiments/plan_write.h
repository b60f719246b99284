// A plan as JSON again.
#pragma once

#include "experiments/condition.h"

// The spec with nothing left to a default, from which plan_read makes an equal plan.
void plan_write_spec(JsonWriter *writer, const Plan *plan);
// The parameters of session.create that begin the trial.
void condition_write_session(JsonWriter *writer, const Plan *plan, const Condition *condition,
                             int64_t trial);
