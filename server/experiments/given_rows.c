#include "experiments/given_rows.h"

#include "experiments/plan_parts.h"
#include "experiments/report.h"
#include "experiments/rows.h"
#include "experiments/summary.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool add_given(const Plan *plan, const cJSON *rows, RunCheckpoint *checkpoint, Csv *csv,
                      Error *error) {
  Condition condition;
  Csv coordinates = {0};
  Recorder recorder = {plan, &condition, NULL, &coordinates, csv};
  bool added = true;
  int64_t last = -1;
  for (const cJSON *row = rows->child; added && row; row = row->next, checkpoint->done += added) {
    int64_t index = (int64_t)json_member(row, "condition")->valuedouble;
    added = plan_check_condition(plan, index, error) &&
            (index >= last ||
             FAIL(error, ERROR_INVALID, "condition", "rows come in the order of their conditions"));
    if (added && index != last) {
      last = index;
      plan_condition(plan, (size_t)index, &condition);
      coordinates.length = 0;
      rows_add_coordinates(&coordinates, plan, &condition);
      recorder.tally = tally_at(plan, checkpoint->tallies, (size_t)index);
    }
    added = added && (coordinates.failed ? FAIL_NO_MEMORY(error)
                                         : recorder_add_given(&recorder, row, error));
  }
  free(coordinates.text);
  char place[40];
  snprintf(place, sizeof place, "rows[%" PRId64 "]", checkpoint->done);
  return added || error_within(error, place);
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

bool given_rows_write_files(JsonWriter *writer, const Plan *plan, const cJSON *rows,
                            const cJSON *summary, Error *error) {
  RunCheckpoint checkpoint;
  Csv csv = {0};
  rows_add_header(&csv, plan);
  bool written = checkpoint_start(&checkpoint, plan, SHARD_WHOLE, error) &&
                 add_given(plan, rows, &checkpoint, &csv, error) &&
                 (write_files(writer, plan, &checkpoint, &csv, summary) || FAIL_NO_MEMORY(error));
  checkpoint_clear(&checkpoint);
  free(csv.text);
  return written;
}
