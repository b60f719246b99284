#include "experiments/rows.h"

#include "codec/identifier.h"
#include "codec/json_sink.h"
#include "json/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Gives each value that it takes a cell, if there are `rows`, and adds it to the next of `values`.
typedef struct {
  Sink sink;
  Csv *rows;
  Moments *values;
  size_t room, taken;
  const char *word; // the last
} CellSink;

static void count_value(CellSink *cells, double value, bool is_boolean) {
  if (cells->taken < cells->room) {
    moments_add(&cells->values[cells->taken], value);
    cells->values[cells->taken].booleans += is_boolean;
  }
  cells->taken++;
}

static void take_word(Sink *sink, const char *word) {
  CellSink *cells = (CellSink *)sink;
  cells->taken++;
  cells->word = word;
  if (cells->rows) {
    csv_add_word(cells->rows, word ? word : "");
  }
}

static void take_real(Sink *sink, float value) {
  if (!isfinite(value)) {
    take_word(sink, NULL);
    return;
  }
  CellSink *cells = (CellSink *)sink;
  count_value(cells, (double)value, false);
  if (cells->rows) {
    csv_add_real(cells->rows, value);
  }
}

static void take_reals(Sink *sink, const float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    take_real(sink, values[i]);
  }
}

static void take_integer(Sink *sink, int64_t value) {
  CellSink *cells = (CellSink *)sink;
  count_value(cells, (double)value, false);
  if (cells->rows) {
    csv_add_integer(cells->rows, value);
  }
}

static void take_boolean(Sink *sink, bool value) {
  CellSink *cells = (CellSink *)sink;
  count_value(cells, value, true);
  if (cells->rows) {
    csv_add_plain(cells->rows, value ? "true" : "false", value ? 4 : 5);
  }
}

static void skip_bracket(Sink *sink, SinkBracket bracket) {
  (void)sink, (void)bracket;
}

static void skip_key(Sink *sink, const char *key) {
  (void)sink, (void)key;
}

static CellSink cell_sink(Csv *rows) {
  return (CellSink){
      {skip_bracket, skip_key, take_real, take_reals, take_integer, take_boolean, take_word}, rows};
}

// NULL past the last.
static const char *column_name(const Plan *plan, size_t index) {
  static const char *const fixed[] = {"trial", "seed", "outcome"};
  if (index < plan->coordinate_count) {
    return plan->coordinates[index];
  }
  index -= plan->coordinate_count;
  if (index < 3) {
    return fixed[index];
  }
  index -= 3;
  for (size_t i = 0; i < plan->measure_count; i++) {
    if (!plan->measures[i].shape && index-- == 0) {
      return plan->measures[i].name;
    }
  }
  return index == 0 ? "hash" : NULL;
}

void rows_add_header(Csv *rows, const Plan *plan) {
  for (size_t i = 0; column_name(plan, i); i++) {
    csv_add_word(rows, column_name(plan, i));
  }
  csv_end_line(rows);
}

void rows_write_columns(JsonWriter *writer, const Plan *plan) {
  json_open_list(writer);
  for (size_t i = 0; column_name(plan, i); i++) {
    json_string(writer, column_name(plan, i));
  }
  json_close_list(writer);
}

void rows_add_coordinate(Csv *rows, const Condition *condition, const char *name) {
  CellSink cells = cell_sink(rows);
  condition_write_coordinate(&cells.sink, condition, name);
}

void rows_add_coordinates(Csv *rows, const Plan *plan, const Condition *condition) {
  for (size_t i = 0; i < plan->coordinate_count; i++) {
    rows_add_coordinate(rows, condition, plan->coordinates[i]);
  }
}

// A finished trial: its state, or else the row that a client made of it.
typedef struct {
  int64_t number, seed;
  const State *state;
  double reward; // of its last episode, beside a state
  const cJSON *row;
} Trial;

static void take_given(Sink *sink, const cJSON *value) {
  double number = cJSON_GetNumberValue(value);
  if (cJSON_IsBool(value)) {
    take_boolean(sink, cJSON_IsTrue(value));
  } else if (!cJSON_IsNumber(value)) {
    take_word(sink, cJSON_GetStringValue(value));
  } else if (number == floor(number) && fabs(number) < 0x1p53) {
    take_integer(sink, (int64_t)number);
  } else {
    take_real(sink, (float)number);
  }
}

static void take_field(Sink *sink, const Recorder *recorder, const Trial *trial,
                       const Readout *readout) {
  if (!trial->state) {
    take_given(sink, json_member(trial->row, readout->name));
  } else if (readout == &summed_reward) {
    sink_real(sink, (float)trial->reward);
  } else {
    readout_write(readout, sink, recorder->model, trial->state);
  }
}

static bool add_outcome(const Recorder *recorder, const Trial *trial) {
  CellSink cells = cell_sink(recorder->rows);
  take_field(&cells.sink, recorder, trial, recorder->condition->variant->outcome);
  Tally *tally = recorder->tally;
  tally->trials++;
  for (size_t i = 0; cells.word && i < recorder->plan->outcome_count; i++) {
    if (strcmp(cells.word, recorder->plan->world->outcomes[i]) == 0) {
      if (tally->outcomes[i].count++ == 0) {
        tally->outcomes[i].first_trial = trial->number;
      }
      return true;
    }
  }
  return false;
}

static bool add_measures(const Recorder *recorder, const Trial *trial, Error *error) {
  CellSink cells = cell_sink(NULL);
  for (size_t i = 0; i < recorder->plan->measure_count; i++) {
    const Measure *measure = &recorder->plan->measures[i];
    const Readout *readout = recorder->condition->variant->readouts[i];
    cells.rows = measure->shape ? NULL : recorder->rows;
    cells.values = recorder->tally->values + measure->first;
    cells.room = measure->count;
    cells.taken = 0;
    if (!readout || (measure->shape && !trial->state)) {
      take_word(&cells.sink, NULL);
      continue;
    }
    take_field(&cells.sink, recorder, trial, readout);
    if (cells.taken != measure->count && !measure->shape) {
      return FAIL(error, ERROR_INVALID, "measures",
                  "%s is not a single value, so it cannot be a column; list it under averages",
                  measure->name);
    }
    if (cells.taken != measure->count) {
      return FAIL(error, ERROR_INVALID, "averages",
                  "%s cannot be averaged: it has %zu numbers in one place and %zu in another",
                  measure->name, measure->count, cells.taken);
    }
  }
  return true;
}

static bool add_trial(const Recorder *recorder, const Trial *trial, Error *error) {
  Csv *rows = recorder->rows;
  size_t began = rows ? rows->length : 0;
  if (rows) {
    csv_add_plain(rows, recorder->coordinates->text, recorder->coordinates->length - 1);
    csv_add_integer(rows, trial->number);
    csv_add_integer(rows, trial->seed);
  }
  if (!add_outcome(recorder, trial) && trial->row) {
    return FAIL(error, ERROR_INVALID, "outcome",
                "outcome must be one of the outcomes that the %s has", recorder->plan->world->name);
  }
  if (!add_measures(recorder, trial, error)) {
    return false;
  }
  if (!rows) {
    return true;
  }
  if (trial->state) {
    Hex hash = hex_of(state_hash(&recorder->model->layout, trial->state));
    csv_add_plain(rows, hash.text, sizeof hash.text - 1);
  } else {
    csv_add_word(rows, json_text(trial->row, "hash"));
  }
  csv_end_line(rows);
  recorder->tally->bytes += (int64_t)(rows->length - began);
  return !rows->failed || FAIL_NO_MEMORY(error);
}

size_t readout_add_to(Moments *moments, const Readout *readout, const Model *model,
                      const State *state) {
  CellSink cells = cell_sink(NULL);
  cells.values = moments;
  cells.room = 1;
  readout_write(readout, &cells.sink, model, state);
  return cells.word ? 0 : cells.taken;
}

bool recorder_add(const Recorder *recorder, int64_t trial, const State *state, double reward,
                  Error *error) {
  int64_t seed = (int64_t)condition_trial_seed(recorder->condition, trial);
  return add_trial(recorder, &(Trial){trial, seed, state, reward}, error);
}

bool recorder_add_given(const Recorder *recorder, const cJSON *row, Error *error) {
  Trial trial = {(int64_t)json_member(row, "trial")->valuedouble,
                 (int64_t)json_member(row, "seed")->valuedouble, .row = row};
  return add_trial(recorder, &trial, error);
}

static void write_cell(JsonWriter *writer, const char *cell) {
  char *end = NULL;
  double number = strtod(cell, &end);
  if (!*cell) {
    json_null(writer);
  } else if (!*end && isfinite(number)) {
    json_double(writer, number);
  } else if (strcmp(cell, "true") == 0 || strcmp(cell, "false") == 0) {
    json_boolean(writer, *cell == 't');
  } else {
    json_string(writer, cell);
  }
}

void row_write_members(JsonWriter *writer, const Plan *plan, const Condition *condition,
                       char *line) {
  JsonSink sink = json_sink(writer);
  const char *name = NULL;
  for (size_t i = 0; (name = column_name(plan, i)); i++) {
    const char *cell = csv_cut_cell(&line);
    json_at(writer, name);
    if (i < plan->coordinate_count) {
      condition_write_coordinate(&sink.sink, condition, name);
    } else if (strcmp(name, "hash") == 0) {
      json_string(writer, cell);
    } else {
      write_cell(writer, cell);
    }
  }
}
