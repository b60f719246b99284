#include "experiments/rows.h"

#include "codec/identifier.h"
#include "codec/json_sink.h"
#include "json/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A spreadsheet would take a cell that begins with one of these for a formula.
static bool opens_formula(char letter) {
  return letter == '=' || letter == '+' || letter == '-' || letter == '@';
}

// Room for `size` more bytes, or NULL.
static char *reserve(Rows *rows, size_t size) {
  if (rows->capacity - rows->length < size) {
    size_t capacity = 2 * (rows->length + size);
    char *text = realloc(rows->text, capacity);
    if (!text) {
      rows->failed = true;
      return NULL;
    }
    rows->text = text;
    rows->capacity = capacity;
  }
  return rows->text + rows->length;
}

// Every cell ends in a comma, which end_line turns into the line's end.
static void end_cell(Rows *rows, size_t length) {
  rows->length += length;
  rows->text[rows->length++] = ',';
}

static void end_line(Rows *rows) {
  if (!rows->failed) {
    rows->text[rows->length - 1] = '\n';
  }
}

static void add_plain(Rows *rows, const char *text, size_t length) {
  char *cell = reserve(rows, length + 1);
  if (cell) {
    memcpy(cell, text, length);
    end_cell(rows, length);
  }
}

static void add_integer(Rows *rows, int64_t value) {
  char *cell = reserve(rows, NUMBER_TEXT_MAX + 1);
  if (cell) {
    end_cell(rows, number_print_integer(cell, value));
  }
}

static void add_word(Rows *rows, const char *word) {
  char *cell = reserve(rows, 2 * strlen(word) + 4);
  if (!cell) {
    return;
  }
  bool quoted = strpbrk(word, ",;\"") != NULL;
  char *end = quoted ? stpcpy(cell, "\"") : cell;
  if (opens_formula(word[strspn(word, " \t\r\n")])) {
    *end++ = '\'';
  }
  for (; *word; word++) {
    *end++ = (char)((unsigned char)*word < ' ' ? ' ' : *word);
    if (*word == '"') {
      *end++ = '"';
    }
  }
  end_cell(rows, (size_t)((quoted ? stpcpy(end, "\"") : end) - cell));
}

// Gives each value that it takes a cell, if there are `rows`, and adds it to the next of `values`.
typedef struct {
  Sink sink;
  Rows *rows;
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
    add_word(cells->rows, word ? word : "");
  }
}

static void take_real(Sink *sink, float value) {
  if (!isfinite(value)) {
    take_word(sink, NULL);
    return;
  }
  CellSink *cells = (CellSink *)sink;
  count_value(cells, (double)value, false);
  char *cell = cells->rows ? reserve(cells->rows, NUMBER_TEXT_MAX + 1) : NULL;
  if (cell) {
    end_cell(cells->rows, number_print_float(cell, value));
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
    add_integer(cells->rows, value);
  }
}

static void take_boolean(Sink *sink, bool value) {
  CellSink *cells = (CellSink *)sink;
  count_value(cells, value, true);
  if (cells->rows) {
    add_plain(cells->rows, value ? "true" : "false", value ? 4 : 5);
  }
}

static void skip_bracket(Sink *sink, SinkBracket bracket) {
  (void)sink, (void)bracket;
}

static void skip_key(Sink *sink, const char *key) {
  (void)sink, (void)key;
}

static CellSink cell_sink(Rows *rows) {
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

void rows_add_header(Rows *rows, const Plan *plan) {
  for (size_t i = 0; column_name(plan, i); i++) {
    add_word(rows, column_name(plan, i));
  }
  end_line(rows);
}

void rows_write_columns(JsonWriter *writer, const Plan *plan) {
  json_open_list(writer);
  for (size_t i = 0; column_name(plan, i); i++) {
    json_string(writer, column_name(plan, i));
  }
  json_close_list(writer);
}

void rows_add_coordinates(Rows *rows, const Plan *plan, const Condition *condition) {
  CellSink cells = cell_sink(rows);
  for (size_t i = 0; i < plan->coordinate_count; i++) {
    condition_write_coordinate(&cells.sink, condition, plan->coordinates[i]);
  }
}

static void add_outcome(const Recorder *recorder, int64_t trial, const State *state) {
  CellSink cells = cell_sink(recorder->rows);
  recorder->condition->variant->outcome->write(&cells.sink, recorder->model, state);
  Tally *tally = recorder->tally;
  tally->trials++;
  for (size_t i = 0; cells.word && i < recorder->plan->outcome_count; i++) {
    if (strcmp(cells.word, recorder->plan->world->outcomes[i]) == 0) {
      if (tally->outcomes[i].count++ == 0) {
        tally->outcomes[i].first_trial = trial;
      }
      return;
    }
  }
}

static bool add_measures(const Recorder *recorder, const State *state, Error *error) {
  CellSink cells = cell_sink(NULL);
  for (size_t i = 0; i < recorder->plan->measure_count; i++) {
    const Measure *measure = &recorder->plan->measures[i];
    const Readout *readout = recorder->condition->variant->readouts[i];
    cells.rows = measure->shape ? NULL : recorder->rows;
    cells.values = recorder->tally->values + measure->first;
    cells.room = measure->count;
    cells.taken = 0;
    if (!readout) {
      take_word(&cells.sink, NULL);
      continue;
    }
    readout->write(&cells.sink, recorder->model, state);
    if (cells.taken != measure->count) {
      return FAIL(error, ERROR_INVALID, "averages",
                  "%s cannot be averaged: it has %zu numbers in one place and %zu in another",
                  measure->name, measure->count, cells.taken);
    }
  }
  return true;
}

bool recorder_add(const Recorder *recorder, int64_t trial, const State *state, Error *error) {
  Rows *rows = recorder->rows;
  size_t began = rows ? rows->length : 0;
  if (rows) {
    add_plain(rows, recorder->coordinates->text, recorder->coordinates->length - 1);
    add_integer(rows, trial);
    add_integer(rows, (int64_t)condition_trial_seed(recorder->condition, trial));
  }
  add_outcome(recorder, trial, state);
  if (!add_measures(recorder, state, error)) {
    return false;
  }
  if (rows) {
    Hex hash = hex_of(state_hash(&recorder->model->layout, state));
    add_plain(rows, hash.text, sizeof hash.text - 1);
    end_line(rows);
    recorder->tally->bytes += (int64_t)(rows->length - began);
  }
  return !rows || !rows->failed || FAIL_NO_MEMORY(error);
}

// Undoes add_word in place, and moves `*line` on to the next cell.
static const char *cut_cell(char **line) {
  char *cell = *line;
  char *end = cell;
  char *from = cell;
  for (bool quoted = false; *from && *from != '\n' && (quoted || *from != ','); from++) {
    if (*from != '"' || (quoted && from[1] == '"' && from++)) {
      *end++ = *from;
    } else {
      quoted = !quoted;
    }
  }
  *line = *from ? from + 1 : from;
  *end = '\0';
  return cell + (cell[0] == '\'' && opens_formula(cell[1]));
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
    const char *cell = cut_cell(&line);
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
