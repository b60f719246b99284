#include "experiments/results.h"

#include "experiments/files.h"
#include "experiments/plan_parts.h"
#include "experiments/report.h"
#include "experiments/rows.h"
#include "experiments/summary.h"
#include "maps/text.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

CursorText cursor_text(Cursor cursor) {
  CursorText text;
  snprintf(text.text, sizeof text.text, "%" PRId64 "-%" PRId64, cursor.row, cursor.byte);
  return text;
}

static bool check_condition(const Plan *plan, int64_t condition, Error *error) {
  return (condition >= 0 && condition < (int64_t)plan->condition_count) ||
         FAIL(error, ERROR_NOT_FOUND, "condition", "the experiment's conditions are 0 to %zu",
              plan->condition_count - 1);
}

static bool refuse_cursor(Error *error) {
  return FAIL(error, ERROR_INVALID, "after", "after is not the next of a page of these results");
}

static bool find_start(const Plan *plan, const Checkpoint *checkpoint, ResultsQuery *query,
                       Error *error) {
  Cursor *start = &query->next;
  if (query->after) {
    char *end = NULL;
    start->row = strtoll(query->after, &end, 10);
    start->byte = *end == '-' ? strtoll(end + 1, &end, 10) : -1;
    if (*end || start->row < 0 || start->row > shard_trials(SHARD_WHOLE, plan) || start->byte < 0) {
      return refuse_cursor(error);
    }
  } else if (check_condition(plan, query->condition, error)) {
    *start = (Cursor){query->condition * plan->trials};
  } else {
    return false;
  }
  // A condition's place in the file is known only once the run has reached it.
  size_t condition = (size_t)(start->row / plan->trials);
  int64_t first = checkpoint_rows_offset(checkpoint, plan, condition);
  start->byte = start->row % plan->trials == 0 ? first : start->byte;
  return start->row >= checkpoint->done ||
         (start->byte >= first &&
          start->byte < checkpoint_rows_offset(checkpoint, plan, condition + 1)) ||
         !plan->keeps_rows || refuse_cursor(error);
}

static bool write_rows(JsonWriter *writer, const Plan *plan, FILE *file, ResultsQuery *query,
                       Error *error) {
  Cursor *at = &query->next;
  if (fseeko(file, at->byte - 1, SEEK_SET) != 0 || fgetc(file) != '\n') {
    return refuse_cursor(error);
  }
  char *line = NULL;
  size_t capacity = 0;
  ssize_t length = 0;
  Condition condition;
  for (int64_t count = 0; count < query->limit && at->row < query->rows_on_disk &&
                          (length = getline(&line, &capacity, file)) > 0;
       count++) {
    if (count == 0 || at->row % plan->trials == 0) {
      plan_condition(plan, (size_t)(at->row / plan->trials), &condition);
    }
    json_open_object(writer);
    json_integer(json_at(writer, "condition"), at->row / plan->trials);
    row_write_members(writer, plan, &condition, line);
    json_close_object(writer);
    *at = (Cursor){at->row + 1, at->byte + length};
  }
  free(line);
  return length >= 0 || FAIL(error, ERROR_STORAGE, "", ROWS_FILE " has lost rows");
}

static bool write_page(JsonWriter *writer, const Plan *plan, const char *folder,
                       ResultsQuery *query, Error *error) {
  bool written = true;
  rows_write_columns(json_at(writer, "columns"), plan);
  json_open_list(json_at(writer, "rows"));
  if (query->next.row < query->rows_on_disk) {
    Path path = path_in(folder, ROWS_FILE);
    FILE *file = fopen(path.text, "rbe");
    written = file ? write_rows(writer, plan, file, query, error)
                   : fail_on_file(error, "read", path.text);
    if (file) {
      fclose(file);
    }
  }
  json_close_list(writer);
  return written;
}

static bool write_summary(JsonWriter *writer, const Plan *plan, const Checkpoint *checkpoint,
                          const char *folder, Error *error) {
  if (checkpoint->done < shard_trials(SHARD_WHOLE, plan) || !file_exists(folder, SUMMARY_FILE)) {
    summary_write(writer, plan, checkpoint);
    return true;
  }
  Path path = path_in(folder, SUMMARY_FILE);
  size_t length = 0;
  char *text = file_read_whole(path.text, INT32_MAX, &length, error);
  if (!text) {
    return false;
  }
  json_raw(writer, text, length);
  free(text);
  return true;
}

bool results_write_members(JsonWriter *writer, const char *folder, ResultsQuery *query,
                           Error *error) {
  Checkpoint checkpoint = {0};
  Plan *plan = plan_read_folder(folder, error);
  bool written = plan && checkpoint_read(&checkpoint, plan, folder, error);
  if (written && plan->keeps_rows) {
    query->rows_on_disk = checkpoint.done;
    query->rows_in_all = shard_trials(SHARD_WHOLE, plan);
  }
  written = written && find_start(plan, &checkpoint, query, error) &&
            (!query->with_summary ||
             write_summary(json_at(writer, "summary"), plan, &checkpoint, folder, error)) &&
            write_page(writer, plan, folder, query, error);
  free(checkpoint.tallies);
  plan_free(plan);
  return written;
}

bool results_write_trial(JsonWriter *writer, const char *folder, int64_t condition, int64_t trial,
                         Error *error) {
  Plan *plan = plan_read_folder(folder, error);
  bool found =
      plan && check_condition(plan, condition, error) &&
      (trial < plan->trials || FAIL(error, ERROR_NOT_FOUND, "trial",
                                    "a condition's trials are 0 to %" PRId64, plan->trials - 1));
  if (found) {
    Condition chosen;
    plan_condition(plan, (size_t)condition, &chosen);
    json_open_object(writer);
    condition_write_session(json_at(writer, "create"), plan, &chosen, trial);
    json_integer(json_at(writer, "episodes"), chosen.episodes);
    json_close_object(writer);
  }
  plan_free(plan);
  return found;
}

static bool add_given(const Plan *plan, const cJSON *rows, Checkpoint *checkpoint, Csv *csv,
                      Error *error) {
  Condition condition;
  Csv coordinates = {0};
  Recorder recorder = {plan, &condition, NULL, &coordinates, csv};
  bool added = true;
  int64_t last = -1;
  for (const cJSON *row = rows->child; added && row; row = row->next, checkpoint->done += added) {
    int64_t index = (int64_t)json_member(row, "condition")->valuedouble;
    added = check_condition(plan, index, error) &&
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

static bool write_files(JsonWriter *writer, const Plan *plan, const Checkpoint *checkpoint,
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

bool results_write_files(JsonWriter *writer, const Plan *plan, const cJSON *rows,
                         const cJSON *summary, Error *error) {
  Checkpoint checkpoint;
  Csv csv = {0};
  rows_add_header(&csv, plan);
  bool written = checkpoint_start(&checkpoint, plan, SHARD_WHOLE, error) &&
                 add_given(plan, rows, &checkpoint, &csv, error) &&
                 (write_files(writer, plan, &checkpoint, &csv, summary) || FAIL_NO_MEMORY(error));
  free(checkpoint.tallies);
  free(csv.text);
  return written;
}
