#include "access/table.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Table *table;
  TableRow row;
  char *end;      // of what the storage holds
  bool is_in_row; // a quoted cell, such as a remark, may go on over several lines
} Reading;

static void take_cell(void *bytes, size_t length, void *context) {
  Reading *reading = context;
  TableRow *row = &reading->row;
  if (row->count == TABLE_COLUMNS_MAX) {
    return;
  }
  Text cell = length ? text_trim((Text){bytes, (char *)bytes + length}) : (Text){0};
  if (text_length(cell) == 0) {
    row->cells[row->count++] = "";
    return;
  }
  row->cells[row->count++] = reading->end;
  row->filled++;
  reading->end = mempcpy(reading->end, cell.start, text_length(cell));
  *reading->end++ = '\0';
}

static void end_row(int terminator, void *context) {
  (void)terminator;
  Reading *reading = context;
  reading->is_in_row = false;
  if (reading->row.filled > 0) {
    reading->table->rows[reading->table->count++] = reading->row;
  }
}

static bool read_lines(Reading *reading, struct csv_parser *parser, Text text, Error *error) {
  Lines lines = {.rest = text};
  for (Text line; lines_take(&lines, &line);) {
    if (!reading->is_in_row) {
      reading->row.line = lines.number;
      reading->row.count = reading->row.filled = 0;
      reading->is_in_row = true;
    }
    if (csv_parse(parser, line.start, text_length(line), take_cell, end_row, reading) !=
            text_length(line) ||
        csv_parse(parser, "\n", 1, take_cell, end_row, reading) != 1) {
      return FAIL_NO_MEMORY(error);
    }
    if (reading->table->count > TABLE_ROWS_MAX) {
      return FAIL(error, ERROR_LIMIT, "", "a table may have %d rows", TABLE_ROWS_MAX);
    }
  }
  return !reading->is_in_row ||
         FAIL(error, ERROR_INVALID, "", "line %zu: a quotation mark is never closed",
              reading->row.line);
}

bool table_read(Table *table, Text text, char separator, Error *error) {
  *table =
      (Table){malloc((TABLE_ROWS_MAX + 1) * sizeof(TableRow)), 0, malloc(text_length(text) + 2)};
  struct csv_parser parser;
  if (!table->rows || !table->storage || csv_init(&parser, CSV_REPALL_NL) != 0) {
    return FAIL_NO_MEMORY(error);
  }
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_blk_size(&parser, 1 << 16);
  bool read = read_lines(&(Reading){table, .end = table->storage}, &parser, text, error);
  csv_free(&parser);
  return read;
}

void table_clear(Table *table) {
  free(table->rows);
  free(table->storage);
  *table = (Table){0};
}
