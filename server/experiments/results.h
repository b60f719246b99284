// Reads a run's results from its folder, finished or not, while the run may be writing there.
#pragma once

#include "experiments/plan.h"

// Where a page of rows begins.
typedef struct {
  int64_t row, byte;
} Cursor;

typedef struct {
  char text[48];
} CursorText;

typedef struct {
  const char *after; // a cursor's text; if NULL, the page begins with `condition`
  int64_t condition;
  int64_t limit;
  bool with_summary;

  // What results_write_members found.
  Cursor next;
  int64_t rows_on_disk, rows_in_all;
} ResultsQuery;

// The members "summary", "columns" and "rows".
bool results_write_members(JsonWriter *writer, const char *folder, ResultsQuery *query,
                           Error *error);
CursorText cursor_text(Cursor cursor);

// The result of experiment.trial.
bool results_write_trial(JsonWriter *writer, const char *folder, int64_t condition, int64_t trial,
                         Error *error);

// The result of experiment.report: the three files of a run, from rows that were run elsewhere.
// `summary` is NULL, or stands in place of theirs.
bool results_write_files(JsonWriter *writer, const Plan *plan, const cJSON *rows,
                         const cJSON *summary, Error *error);
