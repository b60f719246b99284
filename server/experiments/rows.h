// Turns finished trials into rows of trials.csv, and into a tally.
#pragma once

#include "experiments/condition.h"
#include "experiments/csv.h"
#include "experiments/tally.h"

void rows_add_header(Csv *rows, const Plan *plan);
// The condition's value of one coordinate, as a cell.
void rows_add_coordinate(Csv *rows, const Condition *condition, const char *name);
// The cells that every row of the condition begins with.
void rows_add_coordinates(Csv *rows, const Plan *plan, const Condition *condition);

typedef struct {
  const Plan *plan;
  const Condition *condition;
  const Model *model;
  const Csv *coordinates;
  Csv *rows; // NULL to keep the tally alone
  Tally *tally;
} Recorder;

// `reward` is the sum over its last episode. Fails if a field does not have the size that the plan
// expects.
bool recorder_add(const Recorder *recorder, int64_t trial, const State *state, double reward,
                  Error *error);
// A row that was run elsewhere: an ExperimentRow. This needs no model.
bool recorder_add_given(const Recorder *recorder, const cJSON *row, Error *error);

// Adds a field's number, if it has one now, to `moments`. Returns how many values the field has, or
// 0 for a word. Only a field with 1 makes sense here.
size_t readout_add_to(Moments *moments, const Readout *readout, const Model *model,
                      const State *state);

// Writes a row of trials.csv as the members of an object. Changes `line`.
void row_write_members(JsonWriter *writer, const Plan *plan, const Condition *condition,
                       char *line);
// The names of the columns, as a list.
void rows_write_columns(JsonWriter *writer, const Plan *plan);
