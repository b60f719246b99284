#include "maps/readings/cells.h"

#include <assert.h>
#include <csv.h>
#include <string.h>

static void add_cell(Cells *cells, Text cell) {
  cell = text_trim(cell);
  if (text_length(cell) > 0 || cells->separator != ' ') {
    assert(cells->count <= ROW_LENGTH_MAX);
    cells->items[cells->count++] = cell;
  }
}

static void on_cell(void *field, size_t length, void *data) {
  Cells *cells = data;
  assert(cells->unquoted_length + length <= sizeof cells->unquoted);
  char *copy = cells->unquoted + cells->unquoted_length;
  if (length > 0) {
    memcpy(copy, field, length);
  }
  cells->unquoted_length += length;
  add_cell(cells, (Text){copy, copy + length});
}

static bool split_quoted(Cells *cells, Text row) {
  struct csv_parser parser;
  if (csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI) != 0) {
    return false;
  }
  csv_set_delim(&parser, (unsigned char)cells->separator);
  cells->unquoted_length = 0;
  size_t parsed = csv_parse(&parser, row.start, text_length(row), on_cell, NULL, cells);
  bool is_whole = parsed == text_length(row) && csv_fini(&parser, on_cell, NULL, cells) == 0;
  csv_free(&parser);
  return is_whole;
}

bool cells_split(Cells *cells, Text row, char separator) {
  cells->count = 0;
  cells->separator = separator;
  if (text_length(row) > ROW_LENGTH_MAX) {
    return false;
  }
  if (memchr(row.start, '"', text_length(row))) {
    return split_quoted(cells, row);
  }
  const char *start = row.start;
  for (const char *at = start; at < row.end; at++) {
    if (*at == separator) {
      add_cell(cells, (Text){start, at});
      start = at + 1;
    }
  }
  add_cell(cells, (Text){start, row.end});
  return true;
}
