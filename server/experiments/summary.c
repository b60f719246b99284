#include "experiments/summary.h"

#include "codec/json_sink.h"
#include "codec/settings.h"
#include "experiments/curves.h"
#include "experiments/files.h"
#include "experiments/indent.h"
#include "experiments/interval.h"
#include "experiments/pairs.h"
#include "experiments/plan_write.h"
#include "experiments/report.h"
#include "json/reader.h"

#include <math.h>
#include <stdlib.h>

static void write_interval(JsonWriter *writer, Estimate estimate) {
  json_float(json_at(writer, "low"), (float)estimate.low);
  json_float(json_at(writer, "high"), (float)estimate.high);
}

static bool is_rate(const Moments *moments) {
  return moments->booleans == moments->count;
}

// Its bounds are infinite for a mean of one value.
static Estimate estimate_of(const Moments *moments) {
  double count = (double)moments->count;
  if (is_rate(moments)) {
    return estimate_rate((double)(moments->sum >> 32), count, Z_95);
  }
  return estimate_mean(moments_mean(moments), moments_deviation(moments), count, Z_95);
}

static void write_moments(JsonWriter *writer, const Moments *moments, Estimate estimate,
                          bool of_rate) {
  json_open_object(writer);
  json_integer(json_at(writer, "count"), moments->count);
  json_float(json_at(writer, "mean"), (float)moments_mean(moments));
  json_float(json_at(writer, "sd"), (float)moments_deviation(moments));
  if (isfinite(estimate.low)) {
    write_interval(writer, estimate);
  }
  if (of_rate) {
    json_boolean(json_at(writer, "is_rate"), true);
  }
  json_float(json_at(writer, "min"), (float)moments->min);
  json_float(json_at(writer, "max"), (float)moments->max);
  json_close_object(writer);
}

// An ExperimentMean, or null if there was no value.
static void write_mean(JsonWriter *writer, const Moments *moments) {
  if (moments->count == 0) {
    json_null(writer);
  } else {
    write_moments(writer, moments, estimate_of(moments), is_rate(moments));
  }
}

// Writes `shape` with a mean in each value's place, and returns the first of `values` left over.
static const Moments *write_shaped(JsonWriter *writer, const cJSON *shape, const Moments *values) {
  bool is_object = cJSON_IsObject(shape);
  if (!shape || !(is_object || cJSON_IsArray(shape))) {
    write_mean(writer, values);
    return values + 1;
  }
  if (is_object) {
    json_open_object(writer);
    for (const cJSON *child = shape->child; child; child = child->next) {
      values = write_shaped(json_at(writer, child->string), child, values);
    }
    json_close_object(writer);
    return values;
  }
  json_open_list(writer);
  for (const cJSON *child = shape->child; child; child = child->next) {
    values = write_shaped(writer, child, values);
  }
  json_close_list(writer);
  return values;
}

static void write_outcomes(JsonWriter *writer, const Plan *plan, const Variant *variant,
                           const Tally *tally) {
  json_open_object(writer);
  for (size_t i = 0; tally->trials && i < plan->outcome_count; i++) {
    const char *outcome = plan->world->outcomes[i];
    Estimate rate = estimate_rate((double)tally->outcomes[i].count, (double)tally->trials, Z_95);
    json_open_object(json_at(writer, outcome));
    json_integer(json_at(writer, "count"), tally->outcomes[i].count);
    json_float(json_at(writer, "rate"), (float)rate.value);
    write_interval(writer, rate);
    const cJSON *paper = json_member(variant->paper, outcome);
    if (paper) {
      json_tree(json_at(writer, "paper"), paper);
    }
    json_close_object(writer);
  }
  json_close_object(writer);
}

static void write_one_difference(JsonWriter *writer, const char *name, const Moments *moments) {
  if (moments->count) {
    write_moments(json_at(writer, name), moments, difference_estimate(moments, 1),
                  is_rate(moments));
  }
}

static void write_difference(JsonWriter *writer, const Plan *plan, const Condition *condition,
                             const Tally *tally) {
  json_open_object(writer);
  json_integer(json_at(writer, "from"), (int64_t)condition_baseline(plan, condition));
  json_open_object(json_at(writer, "outcomes"));
  for (size_t i = 0; i < plan->outcome_count; i++) {
    write_one_difference(writer, plan->world->outcomes[i],
                         &tally->values[outcome_difference_at(plan, i)]);
  }
  json_close_object(writer);
  json_open_object(json_at(writer, "measures"));
  for (size_t i = 0; i < plan->measure_count; i++) {
    write_one_difference(writer, plan->measures[i].name,
                         &tally->values[measure_difference_at(plan, i)]);
  }
  json_close_object(writer);
  json_close_object(writer);
}

typedef enum { CURVE_MEAN, CURVE_SD, CURVE_LOW, CURVE_HIGH, CURVE_STATISTICS } CurveStatistic;

static double statistic_of(const Moments *moments, CurveStatistic statistic) {
  if (moments->count == 0) {
    return (double)NAN; // which is written as null
  }
  switch (statistic) {
  case CURVE_MEAN:
    return moments_mean(moments);
  case CURVE_SD:
    return moments_deviation(moments);
  case CURVE_LOW:
    return estimate_of(moments).low;
  default:
    return estimate_of(moments).high;
  }
}

// The field's moments lie `stride` apart, one for each point.
static void write_curve(JsonWriter *writer, const Moments *first, size_t stride, size_t count) {
  static const char *const names[CURVE_STATISTICS] = {"mean", "sd", "low", "high"};
  bool has_booleans = false;
  json_open_object(writer);
  json_open_list(json_at(writer, "count"));
  for (size_t point = 0; point < count; point++) {
    json_integer(writer, first[point * stride].count);
    has_booleans |= first[point * stride].booleans > 0;
  }
  json_close_list(writer);
  for (CurveStatistic statistic = 0; statistic < CURVE_STATISTICS; statistic++) {
    json_open_list(json_at(writer, names[statistic]));
    for (size_t point = 0; point < count; point++) {
      json_float(writer, (float)statistic_of(&first[point * stride], statistic));
    }
    json_close_list(writer);
  }
  if (has_booleans) {
    json_boolean(json_at(writer, "is_rate"), true);
  }
  json_close_object(writer);
}

static void write_curves(JsonWriter *writer, const Plan *plan, const Condition *condition,
                         const Tally *tally) {
  const Curves *curves = &plan->curves;
  CurvePoints points = curve_points(plan, condition);
  const Moments *values = tally->values + curves->first;
  size_t stride = 1 + curves->count;
  json_open_object(writer);
  json_open_list(json_at(writer, "ticks"));
  for (size_t point = 0; point < points.count; point++) {
    json_integer(writer, curve_point_move(&points, point));
  }
  json_close_list(writer);
  const Schedule *schedule = condition->spec.schedule;
  if (schedule) {
    json_open_list(json_at(writer, "changes"));
    for (size_t i = 0; i < schedule->count; i++) {
      json_integer(writer, schedule->entries[i].tick);
    }
    json_close_list(writer);
  }
  json_open_list(json_at(writer, "running"));
  for (size_t point = 0; point < points.count; point++) {
    json_integer(writer, (int64_t)(values[point * stride].sum >> 32));
  }
  json_close_list(writer);
  json_open_object(json_at(writer, "fields"));
  for (size_t i = 0; i < curves->count; i++) {
    if (curves->sources[i] != CURVE_READOUT || condition->variant->curve_readouts[i]) {
      write_curve(json_at(writer, curves->names[i]), values + 1 + i, stride, points.count);
    }
  }
  json_close_object(writer);
  json_close_object(writer);
}

static void write_condition(JsonWriter *writer, const Plan *plan, size_t index,
                            const Tally *tally) {
  Condition condition;
  plan_condition(plan, index, &condition);
  JsonSink sink = json_sink(writer);
  json_open_object(writer);
  json_open_object(json_at(writer, "coordinates"));
  for (size_t i = 0; i < plan->coordinate_count; i++) {
    const char *name = plan->coordinates[i];
    condition_write_coordinate(sink_at(&sink.sink, name), &condition, name);
  }
  json_close_object(writer);
  json_integer(json_at(writer, "trials"), tally->trials);
  if (plan->paired) {
    json_integer(json_at(writer, "seed"), (int64_t)condition.seed);
  }
  write_outcomes(json_at(writer, "outcomes"), plan, condition.variant, tally);
  json_open_object(json_at(writer, "measures"));
  for (size_t i = 0; tally->trials && i < plan->measure_count; i++) {
    const Measure *measure = &plan->measures[i];
    const Moments *values = tally->values + measure->first;
    if (condition.variant->readouts[i] && (measure->shape || values->count)) {
      write_shaped(json_at(writer, measure->name), measure->shape, values);
    }
  }
  json_close_object(writer);
  if (plan->paired && tally->values[outcome_difference_at(plan, 0)].count) {
    write_difference(json_at(writer, "difference"), plan, &condition, tally);
  }
  if (plan->curves.count && tally->values[plan->curves.first].count) {
    write_curves(json_at(writer, "curves"), plan, &condition, tally);
  }
  json_close_object(writer);
}

static void write_words(JsonWriter *writer, const char *const *words, size_t count) {
  json_open_list(writer);
  for (size_t i = 0; i < count; i++) {
    json_string(writer, words[i]);
  }
  json_close_list(writer);
}

static void write_legend(JsonWriter *writer, const Plan *plan) {
  write_words(json_at(writer, "coordinates"), plan->coordinates, plan->coordinate_count);
  write_words(json_at(writer, "outcomes"), plan->world->outcomes, plan->outcome_count);
  json_open_object(json_at(writer, "measures"));
  for (size_t i = 0; i < plan->measure_count; i++) {
    json_string(json_at(writer, plan->measures[i].name), plan->measures[i].meaning);
  }
  json_close_object(writer);
  json_open_list(json_at(writer, "constants"));
  for (size_t i = 0; i < plan->parameter_count; i++) {
    const Param *param = plan->parameters[i]->param;
    if (param->source != SOURCE_PAPER) {
      setting_describe(writer, &(Setting){param, param->default_value});
    }
  }
  json_close_list(writer);
}

static void write_head(JsonWriter *writer, const Plan *plan, const RunCheckpoint *checkpoint) {
  json_open_object(writer);
  json_string(json_at(writer, "hebbd"), HEBBD_VERSION);
  json_integer(json_at(writer, "simulation_version"), SIMULATION_VERSION);
  json_integer(json_at(writer, "seed"), (int64_t)plan->seed);
  if (checkpoint->shard.count > 1) {
    json_open_object(json_at(writer, "shard"));
    json_integer(json_at(writer, "index"), checkpoint->shard.index);
    json_integer(json_at(writer, "count"), checkpoint->shard.count);
    json_close_object(writer);
  }
  json_integer(json_at(writer, "done"), checkpoint->done);
  json_integer(json_at(writer, "total"), shard_trials(checkpoint->shard, plan));
  plan_write_spec(json_at(writer, "spec"), plan);
  write_legend(writer, plan);
  json_open_list(json_at(writer, "conditions"));
}

static void write_tail(JsonWriter *writer, const Paths *paths) {
  json_close_list(writer);
  if (paths) {
    paths_write_members(writer, paths);
  }
  json_close_object(writer);
}

void summary_write(JsonWriter *writer, const Plan *plan, const RunCheckpoint *checkpoint) {
  write_head(writer, plan, checkpoint);
  for (size_t i = 0; i < plan->condition_count; i++) {
    write_condition(writer, plan, i, tally_at(plan, checkpoint->tallies, i));
  }
  write_tail(writer, NULL);
}

static void print_part(JsonWriter *writer, FILE *report, Indenter *summary) {
  if (!writer->failed) {
    report_add(report, writer->text, writer->length);
    indent_json(summary, writer->text, writer->length);
  }
  writer->length = 0;
}

bool summary_print(FILE *summary, FILE *report, const Plan *plan, const RunCheckpoint *checkpoint,
                   const Paths *paths, Error *error) {
  enum { PART_BYTES = 1 << 16 };
  JsonWriter writer = {0};
  Indenter indenter = {summary};
  report_begin(report);
  write_head(&writer, plan, checkpoint);
  for (size_t i = 0; i < plan->condition_count; i++) {
    write_condition(&writer, plan, i, tally_at(plan, checkpoint->tallies, i));
    if (writer.length > PART_BYTES) {
      print_part(&writer, report, &indenter);
    }
  }
  write_tail(&writer, paths);
  print_part(&writer, report, &indenter);
  report_end(report);
  bool failed = writer.failed;
  json_writer_free(&writer);
  return !failed || FAIL_NO_MEMORY(error);
}

cJSON *summary_read(const char *folder, Error *error) {
  size_t length = 0;
  char *text = checkpoint_read_file(folder, SUMMARY_FILE, &length, error);
  if (!text) {
    return NULL;
  }
  // hebbd wrote this file itself, and it may hold more values than json_parse takes from others.
  cJSON *summary = cJSON_ParseWithLength(text, length);
  free(text);
  if (!summary) {
    (void)FAIL_NO_MEMORY(error);
  }
  return summary;
}
