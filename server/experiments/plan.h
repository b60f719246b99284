// A plan is an experiment's spec, checked and laid out. Each variant, at each combination of the
// axes' values, is a condition; conditions and their trials have one fixed order. A plan is
// constant, so any number of threads may share it.
#pragma once

#include "sessions/recipe.h"

enum {
  AXES_MAX = 8,
  CONDITIONS_MAX = 50000,
  PARAMETERS_MAX = 2 * SETTINGS_MAX, // of all a world's controllers
  MEASURES_MAX = 48,
  OUTCOMES_MAX = 8,
  AVERAGED_VALUES_MAX = 1000000, // over all conditions
};

typedef struct {
  const char *name;
  cJSON *values;
} Axis;

// One axis as one variant takes it.
typedef struct {
  size_t count; // 0 if the variant lacks the parameter, or sets it itself
  size_t setting;
  double *values;
} Sweep;

typedef struct {
  const char *name;
  Recipe recipe; // its last setting is "episodes", which is the experiment's and no world's
  const cJSON *params, *paper; // as the spec gives them, or NULL
  Sweep sweeps[AXES_MAX];
  size_t first_condition, condition_count;
  const Readout *outcome;
  const Readout *readouts[MEASURES_MAX]; // for the plan's measures; NULL where it lacks one
} Variant;

typedef struct {
  const char *name;
  const char *meaning;
  cJSON *shape;        // of an averaged field; NULL for a single value, which is a column too
  size_t first, count; // its place among a tally's values
} Measure;

typedef struct {
  cJSON *spec;
  const World *world;
  Map *map;
  const char *map_name; // NULL unless it is built in
  uint64_t seed;
  int64_t trials; // in each condition
  bool keeps_rows;

  Variant *variants;
  Axis axes[AXES_MAX];
  const Setting *parameters[PARAMETERS_MAX]; // each once, as the first variant that has it sets it
  size_t variant_count, axis_count, parameter_count, condition_count;

  // "variant" if any has a name of its own, "controller", and the parameters that vary.
  const char *coordinates[2 + PARAMETERS_MAX];
  Measure measures[MEASURES_MAX];
  size_t coordinate_count, measure_count, value_count, outcome_count;

  size_t bytes; // the memory that it holds with its spec and its map, roughly
} Plan;

typedef struct {
  const Variant *variant;
  Spec spec;
  int64_t episodes;
  uint64_t seed; // of its trial 0
} Condition;

// One run's part of the trials: every `count`th, from the `index`th on.
typedef struct {
  int64_t index, count;
} Shard;

static const Shard SHARD_WHOLE = {0, 1};

// Takes `spec` over, even on failure. `map` stands in for the spec's, and is needed unless that is
// inline or built in. Whether each condition can run is for its model to say.
Plan *plan_read(cJSON *spec, Map *map, Error *error);
void plan_free(Plan *plan); // NULL is fine

// The spec with nothing left to a default, from which plan_read makes an equal plan.
void plan_write_spec(JsonWriter *writer, const Plan *plan);

// The plan of the run in a folder.
Plan *plan_read_folder(const char *folder, Error *error);
// Fails with ERROR_CONFLICT unless that is equal to `plan`. Both are read by this version, so a
// parameter that is newer than the folder makes no difference.
bool plan_check_folder(const Plan *plan, const char *folder, Error *error);
bool plan_write_folder(const Plan *plan, const char *folder, Error *error);

// Whether a shared value of this parameter would reach some variant, and replace no axis.
bool plan_takes(const Plan *plan, const char *name);
// Whether a figure's "where", which may be NULL, keeps the condition.
bool plan_where_keeps(const Plan *plan, const cJSON *where, size_t condition);

// Of an index that a client gave.
bool plan_check_condition(const Plan *plan, int64_t condition, Error *error);
const Variant *plan_variant_of(const Plan *plan, size_t condition);
void plan_condition(const Plan *plan, size_t index, Condition *condition);
// A failure names the condition.
Model *condition_model(const Plan *plan, const Condition *condition, Simd simd, Error *error);
uint64_t condition_trial_seed(const Condition *condition, int64_t trial);
// Gives the sink the condition's value of a coordinate, which is none if its controller lacks it.
void condition_write_coordinate(Sink *sink, const Condition *condition, const char *name);
// The parameters of session.create that begin the trial.
void condition_write_session(JsonWriter *writer, const Plan *plan, const Condition *condition,
                             int64_t trial);

// How many of the shard's trials come before a condition; all of them at `condition_count`.
static inline int64_t shard_trials_before(Shard shard, const Plan *plan, size_t condition) {
  return ((int64_t)condition * plan->trials + shard.count - 1 - shard.index) / shard.count;
}

static inline int64_t shard_trials(Shard shard, const Plan *plan) {
  return shard_trials_before(shard, plan, plan->condition_count);
}
