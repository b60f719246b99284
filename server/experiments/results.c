#include "experiments/results.h"

#include "experiments/files.h"
#include "experiments/plan_write.h"
#include "experiments/rows.h"
#include "experiments/summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Where a page of rows begins.
typedef struct {
  int64_t row, byte;
} PageCursor;

static bool refuse_cursor(Error *error) {
  return FAIL(error, ERROR_INVALID, "after",
              "after must be the \"next\" of an earlier page of these results");
}

static bool find_start(const ResultsReader *reader, const ResultsQuery *query, PageCursor *start,
                       Error *error) {
  const Plan *plan = reader->plan;
  if (query->after) {
    char *end = NULL;
    start->row = strtoll(query->after, &end, 10);
    start->byte = *end == '-' ? strtoll(end + 1, &end, 10) : -1;
    if (*end || start->row < 0 || start->row > shard_trials(SHARD_WHOLE, plan) || start->byte < 0) {
      return refuse_cursor(error);
    }
  } else if (plan_check_condition(plan, query->condition, error)) {
    *start = (PageCursor){query->condition * plan->trials};
  } else {
    return false;
  }
  // A condition's place in the file is known only once the run has reached it.
  size_t condition = (size_t)(start->row / plan->trials);
  int64_t first = reader->offsets[condition];
  start->byte = start->row % plan->trials == 0 ? first : start->byte;
  bool has_rows = !plan->summaries_only && start->row < reader->checkpoint.done;
  if (has_rows && (start->byte < first || start->byte >= reader->offsets[condition + 1])) {
    return refuse_cursor(error);
  }
  return true;
}

static bool read_rows(JsonWriter *writer, const ResultsReader *reader, FILE *file, PageCursor *at,
                      int64_t limit, Error *error) {
  const Plan *plan = reader->plan;
  if (fseeko(file, at->byte - 1, SEEK_SET) != 0 || fgetc(file) != '\n') {
    return refuse_cursor(error);
  }
  char *line = NULL;
  size_t capacity = 0;
  bool whole = true;
  Condition condition;
  for (int64_t count = 0; count < limit && at->row < reader->checkpoint.done; count++) {
    ssize_t length = getline(&line, &capacity, file);
    if (length <= 0 || line[length - 1] != '\n') {
      whole = fail_on_damage(error, path_in(reader->folder, ROWS_FILE).text);
      break;
    }
    if (count == 0 || at->row % plan->trials == 0) {
      plan_condition(plan, (size_t)(at->row / plan->trials), &condition);
    }
    json_open_object(writer);
    json_integer(json_at(writer, "condition"), at->row / plan->trials);
    row_write_members(writer, plan, &condition, line);
    json_close_object(writer);
    *at = (PageCursor){at->row + 1, at->byte + length};
  }
  free(line);
  return whole;
}

static bool write_rows(JsonWriter *writer, const ResultsReader *reader, PageCursor *at,
                       int64_t limit, Error *error) {
  Path path = path_in(reader->folder, ROWS_FILE);
  FILE *file = fopen(path.text, "rbe");
  if (!file) {
    return fail_on_file(error, "read", path.text);
  }
  int64_t from = at->byte - 1;
  bool read = read_rows(writer, reader, file, at, limit, error);
  fclose(file);
  // This comes even after a failure, since damage can make a right cursor look wrong.
  bool whole = checkpoint_check_rows(&reader->checkpoint, reader->plan, reader->folder, from,
                                     at->byte, error);
  return read && whole;
}

static bool write_page(JsonWriter *writer, const ResultsReader *reader, PageCursor *at,
                       int64_t limit, Error *error) {
  bool written = true;
  rows_write_columns(json_at(writer, "columns"), reader->plan);
  json_open_list(json_at(writer, "rows"));
  if (!reader->plan->summaries_only && at->row < reader->checkpoint.done) {
    written = write_rows(writer, reader, at, limit, error);
  }
  json_close_list(writer);
  return written;
}

static bool write_summary_so_far(JsonWriter *writer, const ResultsReader *reader, Error *error) {
  RunCheckpoint checkpoint;
  if (!checkpoint_read(&checkpoint, reader->plan, reader->folder, error)) {
    return false;
  }
  summary_write(writer, reader->plan, &checkpoint);
  checkpoint_clear(&checkpoint);
  return true;
}

static bool write_summary(JsonWriter *writer, const ResultsReader *reader,
                          const ResultsQuery *query, Error *error) {
  bool has_all_trials = reader->checkpoint.done == shard_trials(SHARD_WHOLE, reader->plan);
  if (!query->is_finished && !(has_all_trials && file_exists(reader->folder, SUMMARY_FILE))) {
    return write_summary_so_far(writer, reader, error);
  }
  size_t length = 0;
  char *text = checkpoint_read_file(reader->folder, SUMMARY_FILE, &length, error);
  if (!text) {
    return false;
  }
  json_raw(writer, text, length);
  free(text);
  return true;
}

bool results_write(JsonWriter *writer, ResultsReader *reader, const ResultsQuery *query,
                   Error *error) {
  PageCursor at;
  json_open_object(writer);
  if (!reader_catch_up(reader, error) || !find_start(reader, query, &at, error)) {
    return false;
  }
  if (query->with_summary && !write_summary(json_at(writer, "summary"), reader, query, error)) {
    return false;
  }
  if (!write_page(writer, reader, &at, query->limit, error)) {
    return false;
  }
  int64_t rows =
      query->is_running ? shard_trials(SHARD_WHOLE, reader->plan) : reader->checkpoint.done;
  char next[48];
  snprintf(next, sizeof next, "%" PRId64 "-%" PRId64, at.row, at.byte);
  json_string(json_at(writer, "next"),
              !reader->plan->summaries_only && at.row < rows ? next : NULL);
  json_close_object(writer);
  return true;
}

bool results_write_trial(JsonWriter *writer, ResultsReader *reader, int64_t condition,
                         int64_t trial, Error *error) {
  if (!reader_open(reader, error) || !plan_check_condition(reader->plan, condition, error)) {
    return false;
  }
  const Plan *plan = reader->plan;
  if (trial >= plan->trials) {
    return FAIL(error, ERROR_NOT_FOUND, "trial", "a condition's trials are 0 to %" PRId64,
                plan->trials - 1);
  }
  Condition chosen;
  plan_condition(plan, (size_t)condition, &chosen);
  json_open_object(writer);
  condition_write_session(json_at(writer, "create"), plan, &chosen, trial);
  json_integer(json_at(writer, "episodes"), chosen.episodes);
  json_close_object(writer);
  return true;
}
