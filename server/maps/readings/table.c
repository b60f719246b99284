// A table of what a robot measured in an arena: x, y, light, sound and perhaps heading.
#include "maps/readings/table.h"

#include "maps/formats.h"
#include "maps/numerals.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_ROWS_MAX = 2000000, SENSES = COLUMNS - COLUMN_LIGHT };

typedef struct {
  Header header;
  Cells cells;
  Numerals numerals;
  size_t row_count, row_capacity;
  Sense senses[SENSES];
  size_t wide_angle_line; // the first with a heading that is over a turn in radians
  bool has_fine_angles;   // some heading is no multiple of a quarter
} Table;

static bool is_blank(Text cell) {
  if (text_length(cell) == 0) {
    return true;
  }
  if (isdigit((unsigned char)cell.end[-1])) {
    return false;
  }
  return text_is(cell, "NA") || text_is(cell, "N/A") || text_is(cell, "#N/A");
}

// Up to the last that is not empty.
static size_t count_filled(const Cells *cells) {
  size_t count = cells->count;
  while (count > 0 && text_length(cells->items[count - 1]) == 0) {
    count--;
  }
  return count;
}

static bool check_width(const Table *table, size_t line, Error *error) {
  const Header *header = &table->header;
  if (count_filled(&table->cells) > header->count) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: there are more cells than the header's %zu",
                line, header->count);
  }
  if (header->separator == ' ' && table->cells.count < header->count) {
    return FAIL(
        error, ERROR_INVALID, "",
        "line %zu: there are %zu cells under %zu titles; if spaces separate the cells, write NA "
        "for a blank and keep each title to one word",
        line, table->cells.count, header->count);
  }
  return true;
}

// NaN for a blank. Only x and y may not be blank, but a row that stops short of any was cut off.
static bool read_value(Table *table, Column column, size_t line, float *value, Error *error) {
  const Title *title = &table->header.of[column];
  *value = NAN;
  if (title->match == MATCH_NONE) {
    return true;
  }
  bool is_present = title->index < table->cells.count;
  if (!is_present || is_blank(table->cells.items[title->index])) {
    if (is_present && column > COLUMN_Y) {
      return true;
    }
    return FAIL(error, ERROR_INVALID, "", "line %zu: %s is missing", line, column_names[column]);
  }
  double number = 0;
  if (!numerals_read(&table->numerals, table->cells.items[title->index], line, column_names[column],
                     &number, error)) {
    return false;
  }
  *value = stored_number(column <= COLUMN_Y ? number * title->scale : number);
  return true;
}

static bool add_reading(Sense *sense, Reading reading, Text row, size_t line, Error *error) {
  if (isnan(reading.at[AXIS_HEADING])) {
    reading.at[AXIS_HEADING] = 0;
    sense->line_without = line;
  } else {
    sense->line_with_heading = line;
  }
  if (sense->line_with_heading && sense->line_without) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: heading is missing, though line %zu has one",
                sense->line_without, sense->line_with_heading);
  }
  if (sense->rows) {
    sense->rows[sense->count] = row;
  }
  sense->readings[sense->count++] = reading;
  return true;
}

static void note_heading(Table *table, float heading, size_t line) {
  if (isnan(heading)) {
    return;
  }
  table->has_fine_angles |= 4 * heading != floorf(4 * heading);
  if (!table->wide_angle_line && fabsf(heading) > 6.3f) {
    table->wide_angle_line = line;
  }
}

static bool read_row(Table *table, Text row, size_t line, Error *error) {
  if (text_length(row) > ROW_LENGTH_MAX) {
    return FAIL(error, ERROR_LIMIT, "",
                "line %zu: this row is longer than the limit of %d bytes, or has a quotation mark "
                "that is never closed",
                line, ROW_LENGTH_MAX);
  }
  if (!cells_split(&table->cells, row, table->header.separator)) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: a quotation mark is out of place, or is never closed", line);
  }
  if (count_filled(&table->cells) == 0) {
    return true;
  }
  if (!check_width(table, line, error)) {
    return false;
  }
  float values[COLUMNS];
  for (Column column = 0; column < COLUMNS; column++) {
    if (!read_value(table, column, line, &values[column], error)) {
      return false;
    }
  }
  if (table->row_count == TABLE_ROWS_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "line %zu: this row is past the limit of %d rows", line,
                TABLE_ROWS_MAX);
  }
  assert(table->row_count < table->row_capacity);
  table->row_count++;
  note_heading(table, values[COLUMN_HEADING], line);
  for (int i = 0; i < SENSES; i++) {
    Reading reading = {{values[COLUMN_X], values[COLUMN_Y], values[COLUMN_HEADING]},
                       values[COLUMN_LIGHT + i]};
    if (!isnan(reading.value) && !add_reading(&table->senses[i], reading, row, line, error)) {
      return false;
    }
  }
  return true;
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
  bool is_error_word = at >= line.start + 3;
  bool ends_cell = separator != ' ' && line.end - at >= 2 && *at == separator && at[1] != ' ';
  return !(is_error_word && ends_cell);
}

// Logs that were joined end to end repeat their header.
static bool is_passed_over(Text line, Text header, char separator) {
  Text content = text_trim(line);
  if (text_length(content) == 0 || is_comment(content, separator)) {
    return true;
  }
  return text_length(content) == text_length(header) &&
         memcmp(content.start, header.start, text_length(header)) == 0;
}

static bool has_odd_quotes(Text line) {
  bool is_odd = false;
  const char *quote = memchr(line.start, '"', text_length(line));
  for (const char *at = quote; at && at < line.end; at++) {
    is_odd ^= *at == '"';
  }
  return is_odd;
}

// A quoted cell may hold line ends, so a row goes on until its quotes are closed.
static Text complete_row(Text row, Lines *lines) {
  bool is_open = has_odd_quotes(row);
  for (Text line; is_open && text_length(row) <= ROW_LENGTH_MAX && lines_take(lines, &line);) {
    is_open ^= has_odd_quotes(line);
    row.end = line.end;
  }
  return row;
}

static bool read_rows(Table *table, Error *error) {
  Text titles = text_trim(table->header.line);
  Lines lines = table->header.below;
  for (Text line; lines_take(&lines, &line);) {
    if (is_passed_over(line, titles, table->header.separator)) {
      continue;
    }
    size_t number = lines.number;
    if (!read_row(table, complete_row(line, &lines), number, error)) {
      return false;
    }
  }
  return numerals_agree(&table->numerals, error);
}

// With no unit in the title they are radians, unless only degrees make sense of them.
static bool heading_scale(const Table *table, double *radians, Error *error) {
  *radians = table->header.of[COLUMN_HEADING].scale;
  if (*radians != 0) {
    return true;
  }
  if (table->wide_angle_line && table->has_fine_angles) {
    return FAIL(
        error, ERROR_INVALID, "",
        "line %zu: this heading is more than a full turn if it is in radians; title the column "
        "heading_deg or heading_rad, or give it that name with --column or in columns",
        table->wide_angle_line);
  }
  *radians = table->wide_angle_line ? M_PI / 180 : 1;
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
  if (!readings_resample(sense->readings, sense->count, field, error)) {
    return FAIL(error, error->kind, "", "%s: %s", column_names[column], error->message);
  }
  return true;
}

// For as many rows as the text could hold. Memory that is never written to costs nothing.
static bool make_room(Table *table, Error *error) {
  size_t rows = text_length(table->header.below.rest) / strlen("0,0,") + 1;
  table->row_capacity = rows < TABLE_ROWS_MAX ? rows : TABLE_ROWS_MAX;
  bool keeps_rows = is_heading_in_doubt(&table->header);
  for (Sense *sense = table->senses; sense < table->senses + SENSES; sense++) {
    sense->readings = malloc(table->row_capacity * sizeof *sense->readings);
    sense->rows = keeps_rows ? malloc(table->row_capacity * sizeof *sense->rows) : NULL;
    if (!sense->readings || (keeps_rows && !sense->rows)) {
      return FAIL_NO_MEMORY(error);
    }
  }
  return true;
}

static bool read_table(Table *table, const MapSource *source, ArenaMap *arena, Error *error) {
  if (!header_read(&table->header, source, &table->cells, error)) {
    return false;
  }
  if (!make_room(table, error) || !read_rows(table, error)) {
    return false;
  }
  if (!make_field(table, COLUMN_LIGHT, &arena->light, error) ||
      !make_field(table, COLUMN_SOUND, &arena->sound, error)) {
    return false;
  }
  // The sound may be measured with no heading in a table that has one, so the light decides.
  bool has_headings = arena->light.headings > 1;
  return check_unused_columns(&table->header, &table->senses[0], has_headings, error) &&
         check_unused_columns(&table->header, &table->senses[1], has_headings, error);
}

bool draft_from_readings(MapDraft *draft, const MapSource *source, Error *error) {
  Table *table = calloc(1, sizeof *table);
  if (!table) {
    return FAIL_NO_MEMORY(error);
  }
  bool read = read_table(table, source, draft->data, error);
  for (int i = 0; i < SENSES; i++) {
    free(table->senses[i].readings);
    free(table->senses[i].rows);
  }
  free(table);
  return read;
}
