// The schedules of a plan's variants, and the axes that sweep them, which are named like
// "schedule.0.action_gain", "schedule.0.tick" or "schedule.0.pose.x".
#pragma once

#include "experiments/plan.h"

// Gives each variant its own schedule, or else the shared one. A step of plan_read.
bool plan_read_schedules(Plan *plan, Error *error);

// Finds what a schedule's axis stands for in a variant. False if its schedule has no such value.
bool sweep_find_scheduled(Sweep *sweep, const Variant *variant, const char *axis);
// Says why no variant is swept on such an axis. Returns false.
bool refuse_scheduled_axis(const char *axis, Error *error);
void sweep_apply_scheduled(const Sweep *sweep, double value, Schedule *schedule);
