// A table of what a robot measured in an arena: x, y, light, sound and perhaps heading.
#include "arena/arena.h"
#include "maps/decimal.h"
#include "maps/formats.h"
#include "maps/numerals.h"
#include "maps/readings_header.h"
#include "maps/resample.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_ROWS_MAX = 2000000, SENSES = COLUMNS - COLUMN_LIGHT };

// A row may leave either sense blank, so each has its own readings and its own lattice.
typedef struct {
  Reading *readings;
  size_t count;
  size_t line_with_heading, line_without; // the last of each
} Sense;

typedef struct {
  Header header;
  uint8_t column_at[ROW_LENGTH_MAX + 1]; // by a cell's index; COLUMNS if it is none of ours
  Lines lines;
  Numerals numerals;
  Error *error;
  bool failed;

  bool is_filled;
  size_t cell_count;  // of the row being read
  size_t open_length; // of its text so far
  float cells[COLUMNS];

  size_t count;
  Sense senses[SENSES];
  size_t wide_angle_line; // the first with a heading that is over a turn in radians
  bool has_fine_angles;   // some heading is no multiple of a quarter
} Table;

static bool is_missing(Text cell) {
  return (*cell.start > '9' || *cell.start == '#') &&
         (text_is(cell, "NA") || text_is(cell, "N/A") || text_is(cell, "#N/A"));
}

static void set_cell(Table *table, Column column, double value) {
  double scale = column <= COLUMN_Y ? table->header.columns.of[column].scale : 1;
  table->cells[column] = stored_number(value * scale);
}

static bool read_cell(Table *table, Text cell) {
  const Columns *columns = &table->header.columns;
  size_t index = table->cell_count++;
  if (text_length(cell) == 0) {
    return true;
  }
  table->is_filled = true;
  if (index >= columns->count) {
    return FAIL(table->error, ERROR_INVALID, "",
                "line %zu: there are more cells than the header's %zu", table->lines.number,
                columns->count);
  }
  Column column = table->column_at[index];
  if (column == COLUMNS || is_missing(cell)) {
    return true;
  }
  double value = 0;
  if (!numerals_read(&table->numerals, cell, table->lines.number, column_names[column], &value,
                     table->error)) {
    return false;
  }
  set_cell(table, column, value);
  return true;
}

static bool check_row(const Table *table) {
  if (table->header.separator == ' ' && table->cell_count < table->header.columns.count) {
    return FAIL(table->error, ERROR_INVALID, "",
                "line %zu: there are %zu cells under %zu titles; where spaces part them, write NA "
                "for a blank and keep each title to one word",
                table->lines.number, table->cell_count, table->header.columns.count);
  }
  for (Column column = 0; column < COLUMNS; column++) {
    const struct Titled *titled = &table->header.columns.of[column];
    // The others may be blank, but a row that stops short of them was cut off.
    bool lacking =
        column <= COLUMN_Y ? isnan(table->cells[column]) : titled->index >= table->cell_count;
    if (titled->fit && lacking) {
      return FAIL(table->error, ERROR_INVALID, "", "line %zu: %s is missing", table->lines.number,
                  column_names[column]);
    }
  }
  return table->count < TABLE_ROWS_MAX ||
         FAIL(table->error, ERROR_LIMIT, "", "line %zu: this row is past the limit of %d rows",
              table->lines.number, TABLE_ROWS_MAX);
}

static bool add_reading(Table *table, Sense *sense, Reading reading) {
  sense->readings[sense->count++] = reading;
  bool has_heading = !isnan(table->cells[COLUMN_HEADING]);
  *(has_heading ? &sense->line_with_heading : &sense->line_without) = table->lines.number;
  return !sense->line_with_heading || !sense->line_without ||
         FAIL(table->error, ERROR_INVALID, "",
              "line %zu: heading is missing, though line %zu has one", sense->line_without,
              sense->line_with_heading);
}

static bool add_row(Table *table) {
  const float *cells = table->cells;
  float heading = isnan(cells[COLUMN_HEADING]) ? 0 : cells[COLUMN_HEADING];
  for (int i = 0; i < SENSES; i++) {
    Reading reading = {{cells[COLUMN_X], cells[COLUMN_Y], heading}, cells[COLUMN_LIGHT + i]};
    if (!isnan(reading.value) && !add_reading(table, &table->senses[i], reading)) {
      return false;
    }
  }
  table->count++;
  table->has_fine_angles |= 4 * heading != floorf(4 * heading);
  if (!table->wide_angle_line && fabsf(heading) > 6.3f) {
    table->wide_angle_line = table->lines.number;
  }
  return true;
}

static void start_row(Table *table) {
  table->is_filled = false;
  table->cell_count = table->open_length = 0;
  for (Column column = 0; column < COLUMNS; column++) {
    table->cells[column] = NAN;
  }
}

static void take_cell(Table *table, Text cell) {
  bool is_trim =
      text_length(cell) > 0 && (signed char)*cell.start > ' ' && (signed char)cell.end[-1] > ' ';
  cell = is_trim ? cell : text_trim(cell);
  if (!table->failed && (text_length(cell) > 0 || table->header.separator != ' ')) {
    table->failed = !read_cell(table, cell);
  }
}

static void on_cell(void *field, size_t length, void *table) {
  take_cell(table, (Text){field, (char *)field + length});
}

static void on_row(int terminator, void *data) {
  (void)terminator;
  Table *table = data;
  if (!table->failed && table->is_filled) {
    table->failed = !check_row(table) || !add_row(table);
  }
  start_row(table);
}

// A first cell such as #DIV/0! or ##### is a spreadsheet's error, and no comment.
static bool is_comment(Text line, char separator) {
  if (*line.start != '#') {
    return false;
  }
  const char *at = line.start + 1;
  while (at < line.end && (isupper((unsigned char)*at) || strchr("#/0!?", *at))) {
    at++;
  }
  return separator == ' ' || at < line.start + 3 || line.end - at < 2 || *at != separator ||
         at[1] == ' ';
}

// Logs that were joined end to end repeat their header.
static bool is_passed_over(const Table *table, Text line) {
  Text content = text_trim(line);
  Text header = table->header.line;
  return text_length(content) == 0 || is_comment(content, table->header.separator) ||
         (text_length(content) == text_length(header) &&
          memcmp(content.start, header.start, text_length(header)) == 0);
}

// Nearly every cell is a plain number of ours, whose reading finds its end too. Until the file has
// shown a decimal point, `numerals` must see each.
static bool take_plain_number(Table *table, Text *rest) {
  double value = 0;
  const char *end = decimal_read(rest->start, rest->end, &value);
  bool is_plain = (end == rest->end || *end == table->header.separator) &&
                  fabs(value) <= MAP_NUMBER_MAX && table->numerals.point_line &&
                  table->column_at[table->cell_count] != COLUMNS;
  if (is_plain) {
    table->is_filled = true;
    set_cell(table, table->column_at[table->cell_count++], value);
    rest->start = end;
  }
  return is_plain;
}

// With no quote in it, a line is one whole row, and splitting it in place spares libcsv's copying.
static void split_row(Table *table, Text rest) {
  for (;; rest.start++) {
    if (!take_plain_number(table, &rest)) {
      const char *start = rest.start;
      while (rest.start < rest.end && *rest.start != table->header.separator) {
        rest.start++;
      }
      take_cell(table, (Text){start, rest.start});
    }
    if (rest.start == rest.end) {
      on_row('\n', table);
      return;
    }
  }
}

static bool read_rows(Table *table, struct csv_parser *parser) {
  size_t row_line = 0;
  for (Text line; !table->failed && lines_take(&table->lines, &line);) {
    if (table->open_length == 0) {
      row_line = table->lines.number;
      if (is_passed_over(table, line)) {
        continue;
      }
    }
    table->open_length += text_length(line) + 1;
    if (table->open_length > ROW_LENGTH_MAX) {
      return FAIL(table->error, ERROR_LIMIT, "",
                  "line %zu: this row is longer than the limit of %d bytes, or has an open quote",
                  row_line, ROW_LENGTH_MAX);
    }
    if (row_line == table->lines.number && !memchr(line.start, '"', text_length(line))) {
      split_row(table, line);
    } else if (csv_parse(parser, line.start, text_length(line), on_cell, on_row, table) !=
                   text_length(line) ||
               csv_parse(parser, "\n", 1, on_cell, on_row, table) != 1) {
      break;
    }
  }
  if (!table->failed && (csv_error(parser) || csv_fini(parser, on_cell, on_row, table) != 0)) {
    return csv_error(parser) == CSV_ENOMEM
               ? FAIL_NO_MEMORY(table->error)
               : FAIL(table->error, ERROR_INVALID, "", "line %zu: a quote is out of place or open",
                      row_line);
  }
  return !table->failed;
}

// With no unit in the title they are radians, unless only degrees make sense of them.
static bool heading_scale(const Table *table, double *radians, Error *error) {
  double scale = table->header.columns.of[COLUMN_HEADING].scale;
  if (scale == 0 && table->wide_angle_line && table->has_fine_angles) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: this heading is over a turn in radians; title the column heading_deg or "
                "heading_rad",
                table->wide_angle_line);
  }
  *radians = scale != 0 ? scale : table->wide_angle_line ? M_PI / 180 : 1;
  return true;
}

static bool make_field(const Table *table, Column column, ArenaField *field, Error *error) {
  const Sense *sense = &table->senses[column - COLUMN_LIGHT];
  if (sense->count == 0) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: there are no readings of %s below this header",
                table->header.below.number, column_names[column]);
  }
  double radians = 0;
  if (!heading_scale(table, &radians, error)) {
    return false;
  }
  for (Reading *reading = sense->readings; reading < sense->readings + sense->count; reading++) {
    double turns = (double)reading->at[AXIS_HEADING] * radians / (2 * M_PI);
    reading->at[AXIS_HEADING] = (float)(turns - floor(turns));
  }
  return readings_resample(sense->readings, sense->count, field, error) ||
         FAIL(error, error->kind, "", "%s: %s", column_names[column], error->message);
}

// For as many rows as the text could hold, of which only those that it has are touched.
static bool make_room(Table *table, Error *error) {
  size_t rows = text_length(table->lines.rest) / strlen("0,0,") + 1;
  rows = rows < TABLE_ROWS_MAX ? rows : TABLE_ROWS_MAX;
  for (Sense *sense = table->senses; sense < table->senses + SENSES; sense++) {
    if (!(sense->readings = malloc(rows * sizeof(Reading)))) {
      return FAIL_NO_MEMORY(error);
    }
  }
  return true;
}

bool draft_from_readings(MapDraft *draft, Text text, Error *error) {
  Table table = {.header = header_find(text), .error = error};
  table.lines = table.header.below;
  table.header.line = text_trim(table.header.line);
  if (!columns_check(&table.header.columns, table.lines.number, error)) {
    return false;
  }
  struct csv_parser parser;
  if (!table_parser_start(&parser, table.header.separator)) {
    return FAIL_NO_MEMORY(error);
  }
  memset(table.column_at, COLUMNS, sizeof table.column_at);
  for (Column column = 0; column < COLUMNS; column++) {
    if (table.header.columns.of[column].fit) {
      table.column_at[table.header.columns.of[column].index] = (uint8_t)column;
    }
  }
  start_row(&table);
  draft->world = &arena_world;
  bool read = make_room(&table, error) && read_rows(&table, &parser) &&
              numerals_agree(&table.numerals, error) &&
              make_field(&table, COLUMN_LIGHT, &draft->arena.light, error) &&
              make_field(&table, COLUMN_SOUND, &draft->arena.sound, error);
  csv_free(&parser);
  for (int i = 0; i < SENSES; i++) {
    free(table.senses[i].readings);
  }
  return read;
}
