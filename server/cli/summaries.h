// Experiments' summaries, as one object by their names, which is what claims are judged from.
#pragma once

#include "experiments/runner.h"

// Takes `summary` over, which may be NULL for want of memory.
bool summaries_add(cJSON *summaries, const char *name, cJSON *summary, Error *error);
// Runs the plan, unless its folder holds it finished, and adds its summary. Returns an exit status.
int summaries_add_run(cJSON *summaries, const Plan *plan, RunOptions run, const char *label);
