// The header of a table of readings: which column holds what, and in which unit.
#pragma once

#include "maps/text.h"

#include <csv.h>

enum { ROW_LENGTH_MAX = 1 << 16 };

typedef enum { COLUMN_X, COLUMN_Y, COLUMN_HEADING, COLUMN_LIGHT, COLUMN_SOUND, COLUMNS } Column;

extern const char *const column_names[COLUMNS];

typedef struct {
  struct Titled {
    int fit;      // how closely the title matches; 0 if the table lacks this column
    size_t index; // among the table's columns
    Excerpt title;
    double scale; // to metres or radians; 0 if the title names no unit that is known
    bool repeated;
  } of[COLUMNS];
  size_t count; // of the table's columns, ours or not
} Columns;

typedef struct {
  Columns columns;
  char separator;
  Text line;
  Lines below;
} Header;

// The line near the top that names the most columns, and the separator with which it does.
Header header_find(Text text);
bool table_parser_start(struct csv_parser *parser, char separator);

// Refuses a header, on `line`, that lacks a column or leaves one in doubt.
bool columns_check(const Columns *columns, size_t line, Error *error);
