// One variant at one combination of the axes' values, with all that its trials need.
#pragma once

#include "experiments/plan.h"

// It points into itself, so it is never copied.
typedef struct {
  const Plan *plan;
  const Variant *variant;
  Spec spec;
  Schedule schedule; // the spec's, if an axis sweeps it
  int64_t episodes;
  uint64_t seed;           // of its trial 0
  size_t places[AXES_MAX]; // the index of its value on each axis that the variant is swept on
} Condition;

void plan_condition(const Plan *plan, size_t index, Condition *condition);
// A failure names the condition.
Model *condition_model(const Plan *plan, const Condition *condition, Simd simd, Error *error);
uint64_t condition_trial_seed(const Condition *condition, int64_t trial);
// Finds its value of a parameter, or on an axis of the schedule. False if it has none.
bool condition_setting(const Condition *condition, const char *name, Setting *setting);
// Its value of the coordinate "variant" or "controller"; NULL for any other name.
const char *condition_word(const Condition *condition, const char *name);
// Gives the sink the condition's value of a coordinate, which is none if its controller lacks it.
void condition_write_coordinate(Sink *sink, const Condition *condition, const char *name);
// The index of the first variant's condition that a paired experiment compares this one with.
size_t condition_baseline(const Plan *plan, const Condition *condition);
