#pragma once

#include "experiments/plan.h"

// Prints the rates of the plan's finished run in a folder, and returns an exit status.
int print_results(const Plan *plan, const char *folder);
