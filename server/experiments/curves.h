// Curves record fields at every so many moves of a trial's last episode. Each value goes straight
// into the condition's tally, so memory does not grow with the trials.
//
// A trial that has ended keeps its last values and earns no more reward. So every point is a mean
// over all the trials, and not over those that happened to last.
#pragma once

#include "base/engine.h"
#include "experiments/rows.h"

// Reads the spec's "curves", and gives them their place in the tallies. A step of plan_read.
bool curves_plan(Plan *plan, Error *error);

// The time of one condition's points, in moves from the start of the episode.
typedef struct {
  int64_t every;
  Duration duration; // the last point is at its end
  size_t count;
} CurvePoints;

CurvePoints curve_points(const Plan *plan, const Condition *condition);
int64_t curve_point_move(const CurvePoints *points, size_t point);

// A point's values: whether the trial was still running, and then each field.
static inline size_t curve_values_at(const Plan *plan, size_t point) {
  return plan->curves.first + point * (1 + plan->curves.count);
}

// Makes a rollout at the start of its episode stop at the first point.
void curves_begin(const CurvePoints *points, Rollout *rollout);
// Call this whenever such a rollout is no longer due. It records the point, or all that are left if
// the episode has ended, and sends the rollout on to the next. Once there is none, it does nothing.
// The rollout's reward starts again from zero at each point, and this returns what it had earned.
double curves_record(const Recorder *recorder, const CurvePoints *points, Rollout *rollout);
// Refuses a field that is not one number.
bool curves_check(const Recorder *recorder, const State *state, Error *error);
