// A plan is an experiment's spec, checked and laid out. Each variant, at each combination of the
// axes' values, is a condition; conditions and their trials have one fixed order. A plan is
// constant, so any number of threads may share it.
#pragma once

#include "sessions/recipe.h"
#include "json/suggestion.h"

enum {
  AXES_MAX = 8,
  CONDITIONS_MAX = 50000,
  PARAMETERS_MAX = 4 * SETTINGS_MAX, // of all the variants
  MEASURES_MAX = 48,
  OUTCOMES_MAX = 8,
  CURVE_FIELDS_MAX = 8,
  AVERAGED_VALUES_MAX = 1000000, // over all conditions
};

typedef struct {
  const char *name;
  cJSON *values;
  bool is_common; // every variant is swept on it
} Axis;

typedef enum {
  SWEEP_SETTING,
  SWEEP_SCHEDULED_VALUE,
  SWEEP_SCHEDULED_TICK,
  SWEEP_SCHEDULED_X,
  SWEEP_SCHEDULED_Y,
  SWEEP_SCHEDULED_HEADING,
} SweepTarget;

// One axis as one variant takes it.
typedef struct {
  size_t count; // 0 if the variant lacks what is swept, or sets that parameter itself
  const Param *param;
  SweepTarget target;
  size_t index; // of the setting, or of the schedule's entry
  double *values;
} Sweep;

typedef struct {
  const char *name;
  const char *other_name; // the word for its controller in the spec, unless it was given a name
  Recipe recipe; // its last setting is "episodes", which is the experiment's and no world's
  const cJSON *params, *schedule, *paper; // as the spec gives them, or NULL
  Sweep sweeps[AXES_MAX];
  size_t first_condition, condition_count;
  const Readout *outcome;
  const Readout *readouts[MEASURES_MAX]; // for the plan's measures; NULL where it lacks one
  const Readout *curve_readouts[CURVE_FIELDS_MAX]; // the same for its curves
} Variant;

typedef struct {
  const char *name;
  const char *meaning;
  cJSON *shape;        // of an averaged field; NULL for a single value, which is a column too
  size_t first, count; // its place among a tally's values
} Measure;

// The measure "reward". No state holds that sum, so this readout has no `write`.
extern const Readout summed_reward;

typedef enum { CURVE_READOUT, CURVE_REWARD, CURVE_ABSOLUTE_REWARD } CurveSource;

// The fields that are recorded over time.
typedef struct {
  const char *names[CURVE_FIELDS_MAX];
  CurveSource sources[CURVE_FIELDS_MAX];
  size_t count;       // 0 if the spec asks for no curves
  int64_t every;      // moves from one point to the next
  size_t point_count; // in the longest condition
  size_t first;       // their place among a tally's values
} Curves;

typedef struct {
  cJSON *spec;
  const World *world;
  Map *map;
  const char *map_name; // NULL unless it is built in
  uint64_t seed;
  int64_t trials; // in each condition
  bool paired;
  bool summaries_only;
  bool keeps_rows; // on disk until it ends, at least: a paired run reads them back
  // A folder holds a run of it. So the release that began the run accepted it, and it must go on
  // even if this release would refuse it as a new experiment.
  bool is_stored;

  Variant *variants;
  Axis axes[AXES_MAX];
  const Setting *parameters[PARAMETERS_MAX]; // each once, as the first variant that has it sets it
  size_t variant_count, axis_count, parameter_count, condition_count;

  // "variant" if any has a name of its own, "controller", and the parameters that vary.
  const char *coordinates[2 + PARAMETERS_MAX];
  Measure measures[MEASURES_MAX];
  size_t coordinate_count, measure_count, outcome_count;
  Curves curves;
  // A tally's values are the measures', then any differences, then any curves'.
  size_t first_difference, value_count;

  size_t bytes; // the memory that it holds with its spec and its map, roughly
} Plan;

// One run's part of the trials: every `count`th, from the `index`th on.
typedef struct {
  int64_t index, count;
} Shard;

static const Shard SHARD_WHOLE = {0, 1};

void plan_free(Plan *plan); // NULL is fine

// The index of the axis of that name, or `axis_count`.
size_t plan_find_axis(const Plan *plan, const char *name);
// Whether it is a coordinate.
bool plan_varies(const Plan *plan, const char *name);
// The variant's setting of that name, unless it sets that itself; NULL otherwise.
Setting *plan_shared_setting(const Variant *variant, const char *name);
// Whether a shared value of this parameter would reach some variant, and replace no axis.
bool plan_takes(const Plan *plan, const char *name);
// Refuses a shared parameter or an axis that no variant would take. `part` is where it stands.
bool plan_check_taken(const Plan *plan, const char *part, const char *name, Error *error);
void plan_offer_parameters(const Plan *plan, Suggestion *suggestion);

// Names the variant in an error that is its fault, if the spec lists any. Returns false.
bool error_in_variant(Error *error, const Plan *plan, size_t variant);

// Of an index that a client gave.
bool plan_check_condition(const Plan *plan, int64_t condition, Error *error);
const Variant *plan_variant_of(const Plan *plan, size_t condition);

// How many of the shard's trials come before a condition; all of them at `condition_count`.
static inline int64_t shard_trials_before(Shard shard, const Plan *plan, size_t condition) {
  return ((int64_t)condition * plan->trials + shard.count - 1 - shard.index) / shard.count;
}

static inline int64_t shard_trials(Shard shard, const Plan *plan) {
  return shard_trials_before(shard, plan, plan->condition_count);
}
