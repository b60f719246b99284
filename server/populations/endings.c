#include "populations/endings.h"

#include "codec/identifier.h"
#include "codec/listed.h"
#include "codec/schedule.h"
#include "json/suggestion.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
  CELL_NULL,
  CELL_REAL,
  CELL_INTEGER,
  CELL_BOOLEAN,
  CELL_WORD,
  CELL_OWN_WORD,
  CELL_POSE,
  CELL_HASH
} CellKind;

typedef struct EndingCell {
  CellKind kind;
  union __attribute__((packed)) {
    float real;
    int64_t integer; // also a boolean, or a hash
    const char *word;
    char *own_word;
    Pose pose;
  };
} Cell;

// The fields that are not readouts.
static const EndingColumn own_columns[] = {
    {"reward", ENDING_REWARD},
    {"pose", ENDING_POSE},
    {"episode_tick", ENDING_TICKS},
    {"hash", ENDING_HASH},
};
enum { OWN_COLUMN_COUNT = sizeof own_columns / sizeof *own_columns };

static bool find_column(const Spec *spec, const char *name, EndingColumn *column, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; i < OWN_COLUMN_COUNT; i++) {
    if (strcmp(own_columns[i].name, name) == 0) {
      *column = own_columns[i];
      return true;
    }
    suggestion_offer(&suggestion, own_columns[i].name);
  }
  for (size_t i = 0; readout_at(spec, i); i++) {
    const Readout *readout = readout_at(spec, i);
    if (readout->flags & READOUT_ON_REQUEST) {
      continue;
    }
    if (strcmp(readout->name, name) == 0) {
      *column = (EndingColumn){readout->name, ENDING_READOUT, readout};
      return true;
    }
    suggestion_offer(&suggestion, readout->name);
  }
  return FAIL(error, ERROR_INVALID, "fields",
              "a population reports reward, pose, episode_tick, hash and the fields that have a "
              "single value, and \"%.80s\" is none of them%s",
              name, suggestion_text(&suggestion));
}

static bool add_column(Endings *endings, const Spec *spec, const char *name, Error *error) {
  for (size_t i = 0; i < endings->column_count; i++) {
    if (strcmp(endings->columns[i].name, name) == 0) {
      return true;
    }
  }
  // The protocol allows no more names than there are columns.
  if (!find_column(spec, name, &endings->columns[endings->column_count], error)) {
    return false;
  }
  endings->column_count++;
  return true;
}

bool endings_choose(Endings *endings, const Spec *spec, const cJSON *names, size_t rows,
                    Error *error) {
  endings->world = spec->world;
  endings->rows = rows;
  if (!names) {
    return add_column(endings, spec, "reward", error);
  }
  for (const cJSON *name = first_listed(names); name; name = next_listed(names, name)) {
    if (!add_column(endings, spec, name->valuestring, error)) {
      return false;
    }
  }
  return true;
}

size_t endings_bytes(const Endings *endings) {
  enum { TEXT_OF_CELL = 20, TEXT_OF_POSE = 64 };
  size_t row = 0;
  for (size_t i = 0; i < endings->column_count; i++) {
    row += sizeof(Cell) + (endings->columns[i].kind == ENDING_POSE ? TEXT_OF_POSE : TEXT_OF_CELL);
  }
  return endings->rows * row;
}

bool endings_allocate(Endings *endings, Error *error) {
  for (size_t i = 0; i < endings->column_count; i++) {
    endings->columns[i].cells = calloc(endings->rows, sizeof(Cell));
    if (!endings->columns[i].cells) {
      return FAIL_NO_MEMORY(error);
    }
  }
  return true;
}

void endings_clear(Endings *endings) {
  for (const EndingColumn *column = endings->columns;
       column < endings->columns + endings->column_count; column++) {
    for (size_t row = 0; column->readout && column->cells && row < endings->rows; row++) {
      if (column->cells[row].kind == CELL_OWN_WORD) {
        free(column->cells[row].own_word);
      }
    }
    free(column->cells);
  }
  endings->column_count = 0;
}

typedef struct {
  Sink sink;
  const World *world;
  Cell *cell;
  bool failed, has_parts;
} CellSink;

static void take_real(Sink *sink, float value) {
  *((CellSink *)sink)->cell = (Cell){CELL_REAL, .real = value};
}

static void take_integer(Sink *sink, int64_t value) {
  *((CellSink *)sink)->cell = (Cell){CELL_INTEGER, .integer = value};
}

static void take_boolean(Sink *sink, bool value) {
  *((CellSink *)sink)->cell = (Cell){CELL_BOOLEAN, .integer = value};
}

// A word may be gone once the readout returns, so any but an outcome is copied.
static void take_word(Sink *sink, const char *word) {
  CellSink *own = (CellSink *)sink;
  if (!word || own->has_parts) {
    return;
  }
  for (const char *const *outcome = own->world->outcomes; *outcome; outcome++) {
    if (strcmp(*outcome, word) == 0) {
      *own->cell = (Cell){CELL_WORD, .word = *outcome};
      return;
    }
  }
  *own->cell = (Cell){CELL_OWN_WORD, .own_word = strdup(word)};
  own->failed |= !own->cell->own_word;
}

static void take_bracket(Sink *sink, SinkBracket bracket) {
  (void)bracket;
  ((CellSink *)sink)->has_parts = true;
}

static void take_key(Sink *sink, const char *key) {
  (void)sink;
  (void)key;
}

static void take_reals(Sink *sink, const float *values, size_t count) {
  (void)values;
  (void)count;
  ((CellSink *)sink)->has_parts = true;
}

bool endings_note(const Endings *endings, size_t row, const Model *model, const Rollout *rollout,
                  Error *error) {
  const State *state = rollout->state;
  CellSink sink = {
      {take_bracket, take_key, take_real, take_reals, take_integer, take_boolean, take_word},
      endings->world};
  for (const EndingColumn *column = endings->columns;
       column < endings->columns + endings->column_count; column++) {
    sink.cell = &column->cells[row];
    switch (column->kind) {
    case ENDING_READOUT:
      readout_write(column->readout, &sink.sink, model, state);
      break;
    case ENDING_REWARD:
      take_real(&sink.sink, (float)rollout->reward);
      break;
    case ENDING_POSE:
      *sink.cell = (Cell){CELL_POSE, .pose = endings->world->pose(state)};
      break;
    case ENDING_TICKS:
      take_integer(&sink.sink, state->episode_tick);
      break;
    case ENDING_HASH:
      *sink.cell = (Cell){CELL_HASH, .integer = (int64_t)state_hash(&model->layout, state)};
      break;
    }
    if (sink.has_parts) {
      return FAIL(error, ERROR_INVALID, "fields",
                  "%s is not a single value, so a population cannot report it", column->name);
    }
  }
  return !sink.failed || FAIL_NO_MEMORY(error);
}

static void write_cell(JsonWriter *writer, const Cell *cell) {
  switch (cell->kind) {
  case CELL_NULL:
    json_null(writer);
    break;
  case CELL_REAL:
    json_float(writer, cell->real);
    break;
  case CELL_INTEGER:
    json_integer(writer, cell->integer);
    break;
  case CELL_BOOLEAN:
    json_boolean(writer, cell->integer != 0);
    break;
  case CELL_WORD:
  case CELL_OWN_WORD:
    json_string(writer, cell->word);
    break;
  case CELL_POSE:
    pose_write_json(writer, cell->pose);
    break;
  case CELL_HASH:
    json_string(writer, hex_of((uint64_t)cell->integer).text);
    break;
  }
}

// Whether float32 holds every value of the column exactly, with NaN for null.
static bool is_numeric(const EndingColumn *column, size_t rows) {
  for (const Cell *cell = column->cells; cell < column->cells + rows; cell++) {
    bool is_small_integer = cell->kind == CELL_INTEGER && llabs(cell->integer) <= 1 << 24;
    if (cell->kind != CELL_NULL && cell->kind != CELL_REAL && cell->kind != CELL_POSE &&
        !is_small_integer) {
      return false;
    }
  }
  return true;
}

static void write_packed(JsonWriter *writer, const EndingColumn *column, size_t rows) {
  size_t width = column->kind == ENDING_POSE ? 3 : 1;
  float *values = malloc(rows * width * sizeof *values);
  if (!values) {
    writer->failed = true;
    return;
  }
  for (size_t row = 0; row < rows; row++) {
    const Cell *cell = &column->cells[row];
    if (cell->kind == CELL_POSE) {
      values[3 * row] = cell->pose.x;
      values[3 * row + 1] = cell->pose.y;
      values[3 * row + 2] = cell->pose.heading;
    } else if (cell->kind == CELL_NULL) {
      values[row] = NAN;
    } else {
      values[row] = cell->kind == CELL_REAL ? cell->real : (float)cell->integer;
    }
  }
  json_base64(writer, values, rows * width * sizeof *values);
  free(values);
}

// Writes the current column, if it is packed, or else its next cell.
static void write_next(Endings *endings, JsonWriter *writer, TimeBudget *time_budget) {
  static const double printing_cost = 60, packing_cost = 5; // of a cell, in nanoseconds
  const EndingColumn *column = &endings->columns[endings->column];
  if (endings->row == 0 && endings->base64 && is_numeric(column, endings->rows)) {
    write_packed(json_at(writer, column->name), column, endings->rows);
    time_budget->left -= packing_cost * (double)endings->rows;
    endings->column++;
    return;
  }
  if (endings->row == 0) {
    json_open_list(json_at(writer, column->name));
  }
  write_cell(writer, &column->cells[endings->row++]);
  time_budget->left -= printing_cost;
  if (endings->row == endings->rows) {
    json_close_list(writer);
    endings->row = 0;
    endings->column++;
  }
}

Work endings_write(Endings *endings, JsonWriter *writer, TimeBudget *time_budget) {
  while (endings->column < endings->column_count) {
    write_next(endings, writer, time_budget);
    if (endings->column < endings->column_count && time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
  }
  return WORK_DONE;
}
