// A table of what a robot measured in an arena: x, y, light, sound and perhaps heading.
#include "arena/arena.h"
#include "maps/columns.h"
#include "maps/formats.h"
#include "maps/numerals.h"
#include "maps/resample.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_LINE_MAX = 200, ROW_LENGTH_MAX = 1 << 16, TABLE_ROWS_MAX = 2000000 };

typedef struct {
  Columns columns;
  char separator;
  Text line;
  Lines below;
} Header;

static void on_title(void *field, size_t length, void *data) {
  Header *header = data;
  if (length > 0 || header->separator != ' ') {
    columns_add(&header->columns, text_trim((Text){field, (char *)field + length}));
  }
}

static bool parser_start(struct csv_parser *parser, char separator) {
  if (csv_init(parser, CSV_STRICT | CSV_STRICT_FINI) != 0) {
    return false;
  }
  csv_set_delim(parser, (unsigned char)separator);
  csv_set_blk_size(parser, 1024);
  return true;
}

static void read_titles(Header *header) {
  struct csv_parser parser;
  if (parser_start(&parser, header->separator)) {
    csv_parse(&parser, header->line.start, text_length(header->line), on_title, NULL, header);
    csv_fini(&parser, on_title, NULL, header);
    csv_free(&parser);
  }
}

// Lines that name the same columns are told apart by what follows: a title or a comment may list
// them too, but only the header has numbers right below.
static Header find_header(Text text) {
  Header best = {0};
  Lines lines = {.rest = text};
  for (Text line; lines.number < HEADER_LINE_MAX && lines_take(&lines, &line);) {
    Header on_line = {0};
    for (const char *separator = ",;\t| "; *separator; separator++) {
      Header header = {.separator = *separator, .line = line, .below = lines};
      // NumPy writes its header as a comment.
      while (header.line.start < line.end && strchr("# ", *header.line.start)) {
        header.line.start++;
      }
      if (text_length(line) <= ROW_LENGTH_MAX) {
        read_titles(&header);
      }
      on_line = columns_found(&header.columns) > columns_found(&on_line.columns) ? header : on_line;
    }
    Text content = text_trim(line);
    bool has_numbers = text_length(content) > 0 && strchr("-+.0123456789", *content.start);
    if (has_numbers && columns_found(&best.columns) >= COLUMNS - 1) {
      break;
    }
    best = columns_found(&on_line.columns) >= columns_found(&best.columns) ? on_line : best;
  }
  return best;
}

bool has_readings_header(Text text) {
  Header header = find_header(text);
  const struct Titled *of = header.columns.of;
  // A maze's comments may well speak of x, y and a heading.
  bool senses = of[COLUMN_LIGHT].fit || of[COLUMN_SOUND].fit;
  bool commented = header.line.start > text.start && strchr("# ", header.line.start[-1]);
  return columns_found(&header.columns) >= 2 && (senses || (!commented && header.separator != ' '));
}

typedef struct {
  Header header;
  Lines lines;
  Numerals numerals;
  Error *error;
  bool failed;

  size_t cell_count, filled_count; // of the row being read
  size_t open_length;              // of its text so far
  float cells[COLUMNS];

  Reading *readings;
  size_t count;
  bool measured[SENSES];
  size_t wide_angle_line; // the first with a heading that is over a turn in radians
  bool has_fine_angles;   // some heading is no multiple of a quarter
} Table;

static bool is_missing(Text cell) {
  return text_length(cell) == 0 || text_is(cell, "NA") || text_is(cell, "N/A") ||
         text_is(cell, "#N/A");
}

static bool read_cell(Table *table, Text cell) {
  const Columns *columns = &table->header.columns;
  size_t index = table->cell_count++;
  table->filled_count += text_length(cell) > 0;
  if (index >= columns->count && text_length(cell) > 0) {
    return FAIL(table->error, ERROR_INVALID, "",
                "line %zu: there are more cells than the header's %zu", table->lines.number,
                columns->count);
  }
  for (Column column = 0; column < COLUMNS; column++) {
    if (columns->of[column].fit && columns->of[column].index == index && !is_missing(cell)) {
      double value = 0;
      if (!numerals_read(&table->numerals, cell, table->lines.number, column_names[column], &value,
                         table->error)) {
        return false;
      }
      table->cells[column] =
          stored_number(column <= COLUMN_Y ? value * columns->of[column].scale : value);
    }
  }
  return true;
}

static bool check_row(const Table *table) {
  for (Column column = 0; column < COLUMNS; column++) {
    const struct Titled *titled = &table->header.columns.of[column];
    // A sense may be left blank, but a row that stops short of it was cut off.
    bool lacking =
        column < COLUMN_LIGHT ? isnan(table->cells[column]) : titled->index >= table->cell_count;
    if (titled->fit && lacking) {
      return FAIL(table->error, ERROR_INVALID, "", "line %zu: %s is missing", table->lines.number,
                  column_names[column]);
    }
  }
  return table->count < TABLE_ROWS_MAX ||
         FAIL(table->error, ERROR_LIMIT, "", "line %zu: this row is past the limit of %d rows",
              table->lines.number, TABLE_ROWS_MAX);
}

static bool add_row(Table *table) {
  Reading *readings = room_for_item(table->readings, table->count, sizeof *readings);
  if (!readings) {
    return FAIL_NO_MEMORY(table->error);
  }
  table->readings = readings;
  const float *cells = table->cells;
  float heading = isnan(cells[COLUMN_HEADING]) ? 0 : cells[COLUMN_HEADING];
  readings[table->count++] = (Reading){{cells[COLUMN_X], cells[COLUMN_Y], heading},
                                       {cells[COLUMN_LIGHT], cells[COLUMN_SOUND]}};
  table->measured[SENSE_LIGHT] |= !isnan(cells[COLUMN_LIGHT]);
  table->measured[SENSE_SOUND] |= !isnan(cells[COLUMN_SOUND]);
  table->has_fine_angles |= 4 * heading != floorf(4 * heading);
  if (!table->wide_angle_line && fabsf(heading) > 6.3f) {
    table->wide_angle_line = table->lines.number;
  }
  return true;
}

static void start_row(Table *table) {
  table->cell_count = table->filled_count = table->open_length = 0;
  for (Column column = 0; column < COLUMNS; column++) {
    table->cells[column] = NAN;
  }
}

static void on_cell(void *field, size_t length, void *data) {
  Table *table = data;
  if (!table->failed && (length > 0 || table->header.separator != ' ')) {
    table->failed = !read_cell(table, text_trim((Text){field, (char *)field + length}));
  }
}

static void on_row(int terminator, void *data) {
  (void)terminator;
  Table *table = data;
  if (!table->failed && table->filled_count > 0) {
    table->failed = !check_row(table) || !add_row(table);
  }
  start_row(table);
}

// Logs that were joined end to end repeat their header.
static bool is_passed_over(const Table *table, Text line) {
  Text content = text_trim(line);
  Text header = text_trim(table->header.line);
  return text_length(content) == 0 || *content.start == '#' ||
         (text_length(content) == text_length(header) &&
          memcmp(content.start, header.start, text_length(header)) == 0);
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
    if (csv_parse(parser, line.start, text_length(line), on_cell, on_row, table) !=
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
static bool headings_to_turns(Table *table, Error *error) {
  double scale = table->header.columns.of[COLUMN_HEADING].scale;
  if (scale == 0 && table->wide_angle_line && table->has_fine_angles) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: this heading is over a turn in radians; title the column heading_deg or "
                "heading_rad",
                table->wide_angle_line);
  }
  if (scale == 0) {
    scale = table->wide_angle_line ? M_PI / 180 : 1;
  }
  for (Reading *reading = table->readings; reading < table->readings + table->count; reading++) {
    double turns = (double)reading->at[AXIS_HEADING] * scale / (2 * M_PI);
    reading->at[AXIS_HEADING] = (float)(turns - floor(turns));
  }
  return true;
}

static bool check_measured(const Table *table, Error *error) {
  if (table->count == 0) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: there are no readings below the header",
                table->header.below.number);
  }
  for (int sense = 0; sense < SENSES; sense++) {
    if (!table->measured[sense]) {
      return FAIL(error, ERROR_INVALID, "", "the column %s is empty; fill it with zeros for none",
                  column_names[COLUMN_LIGHT + sense]);
    }
  }
  return true;
}

bool draft_from_readings(Draft *draft, Text text, Error *error) {
  Table table = {.header = find_header(text), .error = error};
  table.lines = table.header.below;
  if (!columns_check(&table.header.columns, table.lines.number, error)) {
    return false;
  }
  struct csv_parser parser;
  if (!parser_start(&parser, table.header.separator)) {
    return FAIL_NO_MEMORY(error);
  }
  start_row(&table);
  draft->world = &arena_world;
  bool read = read_rows(&table, &parser) && numerals_agree(&table.numerals, error) &&
              check_measured(&table, error) && headings_to_turns(&table, error) &&
              readings_resample(table.readings, table.count, &draft->arena, error);
  csv_free(&parser);
  free(table.readings);
  return read;
}
