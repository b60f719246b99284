// A step of plan_read, once the variants are read.
#pragma once

#include "experiments/plan.h"

// Reads the axes, and counts each variant's conditions.
bool plan_read_axes(Plan *plan, Error *error);
