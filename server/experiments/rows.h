// Turns finished trials into rows of trials.csv, and into a tally. A row is always one line.
#pragma once

#include "experiments/tally.h"

// Starts as zeros; running out of memory sets `failed`. Release `text` with free.
typedef struct {
  char *text;
  size_t length, capacity;
  bool failed;
} Rows;

void rows_add_header(Rows *rows, const Plan *plan);
// The cells that every row of the condition begins with.
void rows_add_coordinates(Rows *rows, const Plan *plan, const Condition *condition);

typedef struct {
  const Plan *plan;
  const Condition *condition;
  const Model *model;
  const Rows *coordinates;
  Rows *rows; // NULL to keep the tally alone
  Tally *tally;
} Recorder;

// Fails if an averaged field has not the size that the plan expects.
bool recorder_add(const Recorder *recorder, int64_t trial, const State *state, Error *error);

// Writes a row of trials.csv as the members of an object. Changes `line`.
void row_write_members(JsonWriter *writer, const Plan *plan, const Condition *condition,
                       char *line);
// The names of the columns, as a list.
void rows_write_columns(JsonWriter *writer, const Plan *plan);
