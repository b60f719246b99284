#include "experiments/given_rows.h"

#include "experiments/pairs.h"
#include "experiments/report.h"
#include "experiments/rows.h"
#include "experiments/spec.h"
#include "experiments/summary.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  RunCheckpoint *checkpoint;
  Recorder recorder;
  Condition condition;
  Csv coordinates;
  int64_t last_condition, last_trial;
} GivenRows;

static bool add_row(GivenRows *given, const cJSON *row, Error *error) {
  const Plan *plan = given->recorder.plan;
  int64_t index = (int64_t)json_member(row, "condition")->valuedouble;
  int64_t trial = (int64_t)json_member(row, "trial")->valuedouble;
  if (!plan_check_condition(plan, index, error)) {
    return false;
  }
  if (index < given->last_condition) {
    return FAIL(error, ERROR_INVALID, "condition", "rows must be in the order of their conditions");
  }
  if (index > given->last_condition) {
    plan_condition(plan, (size_t)index, &given->condition);
    given->coordinates.length = 0;
    rows_add_coordinates(&given->coordinates, plan, &given->condition);
    given->recorder.tally = tally_at(plan, given->checkpoint->tallies, (size_t)index);
  } else if (plan->paired && trial <= given->last_trial) {
    return FAIL(error, ERROR_INVALID, "trial",
                "a paired experiment's rows must be in the order of their trials");
  }
  given->last_condition = index;
  given->last_trial = trial;
  if (given->coordinates.failed) {
    return FAIL_NO_MEMORY(error);
  }
  return recorder_add_given(&given->recorder, row, error);
}

static bool add_given(const Plan *plan, const cJSON *rows, RunCheckpoint *checkpoint, Csv *csv,
                      Error *error) {
  GivenRows given = {checkpoint, .last_condition = -1};
  given.recorder = (Recorder){plan, &given.condition, NULL, &given.coordinates, csv};
  const cJSON *row = rows->child;
  for (; row && add_row(&given, row, error); row = row->next) {
    checkpoint->done++;
  }
  free(given.coordinates.text);
  if (row) {
    char place[40];
    snprintf(place, sizeof place, "rows[%" PRId64 "]", checkpoint->done);
    return error_within(error, place);
  }
  return true;
}

static bool add_differences(const Plan *plan, RunCheckpoint *checkpoint, const Csv *csv,
                            Error *error) {
  if (!plan->paired) {
    return true;
  }
  Pairs pairs;
  bool added = pairs_open(&pairs, plan, checkpoint, fmemopen(csv->text, csv->length, "r"),
                          fmemopen(csv->text, csv->length, "r"), error) &&
               pairs_catch_up(&pairs, true, error);
  pairs_close(&pairs);
  return added;
}

static char *make_report(const JsonWriter *summary) {
  char *html = NULL;
  FILE *page = open_memstream(&html, &(size_t){0});
  if (!page) {
    return NULL;
  }
  report_begin(page);
  report_add(page, summary->text, summary->length);
  report_end(page);
  bool failed = ferror(page);
  if (fclose(page) != 0 || failed) {
    free(html);
    return NULL;
  }
  return html;
}

static bool write_files(JsonWriter *writer, const Plan *plan, const RunCheckpoint *checkpoint,
                        Csv *csv, const cJSON *given_summary) {
  JsonWriter summary = {0};
  if (given_summary) {
    json_tree(&summary, given_summary);
  } else {
    summary_write(&summary, plan, checkpoint);
  }
  char *html = summary.failed ? NULL : make_report(&summary);
  csv_add_plain(csv, "", 1); // its NUL
  bool made = html && !csv->failed;
  if (made) {
    json_open_object(writer);
    json_string(json_at(writer, "csv"), csv->text);
    json_raw(json_at(writer, "summary"), summary.text, summary.length);
    json_string(json_at(writer, "html"), html);
    json_close_object(writer);
  }
  free(html);
  json_writer_free(&summary);
  return made;
}

static bool gather(const Plan *plan, const cJSON *rows, RunCheckpoint *checkpoint, Csv *csv,
                   Error *error) {
  if (!checkpoint_start(checkpoint, plan, SHARD_WHOLE, error)) {
    return false;
  }
  if (!add_given(plan, rows, checkpoint, csv, error)) {
    return false;
  }
  return add_differences(plan, checkpoint, csv, error);
}

bool given_rows_write_files(JsonWriter *writer, const Plan *plan, const cJSON *rows,
                            const cJSON *summary, Error *error) {
  RunCheckpoint checkpoint;
  Csv csv = {0};
  rows_add_header(&csv, plan);
  bool written = gather(plan, rows, &checkpoint, &csv, error);
  if (written && !write_files(writer, plan, &checkpoint, &csv, summary)) {
    written = FAIL_NO_MEMORY(error);
  }
  checkpoint_clear(&checkpoint);
  free(csv.text);
  return written;
}
