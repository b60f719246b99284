#include "experiments/curves.h"

#include "codec/listed.h"
#include "experiments/spec.h"
#include "json/reader.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const char *const reward_names[] = {
    [CURVE_REWARD] = "reward", [CURVE_ABSOLUTE_REWARD] = "absolute_reward"};

static bool find_readouts(Plan *plan, size_t field, Error *error) {
  const char *name = plan->curves.names[field];
  Suggestion suggestion = {.typed = name};
  suggestion_offer(&suggestion, reward_names[CURVE_REWARD]);
  bool found = false;
  for (size_t i = 0; i < plan->variant_count; i++) {
    Variant *variant = &plan->variants[i];
    variant->curve_readouts[field] = readout_find(&variant->recipe.spec, name);
    found |= variant->curve_readouts[field] != NULL;
    const Readout *other = NULL;
    for (size_t j = 0; !found && (other = readout_at(&variant->recipe.spec, j)); j++) {
      suggestion_offer(&suggestion, other->name);
    }
  }
  if (!found) {
    return FAIL(error, ERROR_INVALID, "curves.fields", "there is no field \"%.80s\" for a curve%s",
                name, suggestion_text(&suggestion));
  }
  return true;
}

static bool add_field(Plan *plan, const char *name, Error *error) {
  Curves *curves = &plan->curves;
  for (size_t i = 0; i < curves->count; i++) {
    if (strcmp(curves->names[i], name) == 0) {
      return FAIL(error, ERROR_INVALID, "curves.fields", "curves.fields has %.80s twice", name);
    }
  }
  assert(curves->count < CURVE_FIELDS_MAX); // the schema sees to that
  size_t field = curves->count++;
  curves->names[field] = name;
  for (CurveSource source = CURVE_REWARD; source <= CURVE_ABSOLUTE_REWARD; source++) {
    if (strcmp(name, reward_names[source]) == 0) {
      curves->sources[field] = source;
      return true;
    }
  }
  curves->sources[field] = CURVE_READOUT;
  return find_readouts(plan, field, error);
}

bool curves_plan(Plan *plan, Error *error) {
  const cJSON *given = json_member(plan->spec, "curves");
  if (!given) {
    return true;
  }
  const cJSON *fields = json_member(given, "fields");
  for (const cJSON *name = first_listed(fields); name; name = next_listed(fields, name)) {
    if (!add_field(plan, name->valuestring, error)) {
      return false;
    }
  }
  Curves *curves = &plan->curves;
  curves->every = (int64_t)json_member(given, "every")->valuedouble;
  for (size_t i = 0; i < plan->condition_count; i++) {
    Condition condition;
    plan_condition(plan, i, &condition);
    size_t count = curve_points(plan, &condition).count;
    curves->point_count = count > curves->point_count ? count : curves->point_count;
  }
  curves->first = plan->value_count;
  plan->value_count = curve_values_at(plan, curves->point_count);
  if (plan->value_count * plan->condition_count > AVERAGED_VALUES_MAX) {
    return FAIL(error, ERROR_LIMIT, "curves.every",
                "with curves of %zu points, the conditions have more than the limit of %d numbers "
                "to average; raise curves.every",
                curves->point_count, AVERAGED_VALUES_MAX);
  }
  return true;
}

// With the parameters that the schedule has set by `tick`.
static Duration duration_at(const Spec *spec, int64_t tick) {
  Spec later = *spec;
  for (size_t i = 0; i < spec->schedule->value_count; i++) {
    const char *name = spec->schedule->values[i].setting.param->name;
    const Setting *latest = schedule_latest(spec->schedule, tick, name);
    if (latest) {
      settings_find(&later.settings, name)->value = latest->value;
    }
  }
  return spec->world->duration(&later);
}

// A schedule may raise the time limit.
static Duration longest_duration(const Spec *spec) {
  Duration longest = spec->world->duration(spec);
  for (size_t entry = 0; spec->schedule && entry < spec->schedule->count; entry++) {
    int64_t moves = duration_at(spec, spec->schedule->entries[entry].tick).moves;
    longest.moves = moves > longest.moves ? moves : longest.moves;
  }
  return longest;
}

CurvePoints curve_points(const Plan *plan, const Condition *condition) {
  if (plan->curves.count == 0) {
    return (CurvePoints){0};
  }
  CurvePoints points = {plan->curves.every, longest_duration(&condition->spec)};
  points.count = (size_t)((points.duration.moves + points.every - 1) / points.every);
  return points;
}

int64_t curve_point_move(const CurvePoints *points, size_t point) {
  int64_t move = ((int64_t)point + 1) * points->every;
  return move < points->duration.moves ? move : points->duration.moves;
}

static void aim_at(const CurvePoints *points, Rollout *rollout, size_t point) {
  rollout->reward = 0;
  rollout->until = INT64_MAX;
  if (point < points->count) {
    rollout->until = curve_point_move(points, point) * points->duration.ticks_per_move;
  }
}

void curves_begin(const CurvePoints *points, Rollout *rollout) {
  aim_at(points, rollout, 0);
}

static void add_point(const Recorder *recorder, const CurvePoints *points, size_t point,
                      const Rollout *rollout) {
  const Curves *curves = &recorder->plan->curves;
  assert(point < curves->point_count);
  Moments *values = recorder->tally->values + curve_values_at(recorder->plan, point);
  moments_add(values++, rollout->state->episode_tick >= rollout->until);
  int64_t moves = curve_point_move(points, point) - (int64_t)point * points->every;
  double reward = rollout->reward / (double)moves;
  for (size_t i = 0; i < curves->count; i++) {
    const Readout *readout = recorder->condition->variant->curve_readouts[i];
    if (curves->sources[i] == CURVE_REWARD) {
      moments_add(&values[i], reward);
    } else if (curves->sources[i] == CURVE_ABSOLUTE_REWARD) {
      moments_add(&values[i], fabs(reward));
    } else if (readout) {
      readout_add_to(&values[i], readout, recorder->model, rollout->state);
    }
  }
}

double curves_record(const Recorder *recorder, const CurvePoints *points, Rollout *rollout) {
  double recorded_reward = 0;
  while (rollout->until != INT64_MAX && !rollout_is_due(rollout)) {
    int64_t move = rollout->until / points->duration.ticks_per_move;
    size_t point = (size_t)((move - 1) / points->every);
    add_point(recorder, points, point, rollout);
    recorded_reward += rollout->reward;
    aim_at(points, rollout, point + 1);
  }
  return recorded_reward;
}

bool curves_check(const Recorder *recorder, const State *state, Error *error) {
  for (size_t i = 0; i < recorder->plan->curves.count; i++) {
    const Readout *readout = recorder->condition->variant->curve_readouts[i];
    if (!readout) {
      continue;
    }
    if ((readout->flags & READOUT_WORD) ||
        readout_add_to(&(Moments){0}, readout, recorder->model, state) != 1) {
      return FAIL(error, ERROR_INVALID, "curves.fields",
                  "%s is not a single number, so it cannot be a curve", readout->name);
    }
  }
  return true;
}
