// The header of a table of readings: which column holds what, and in which unit.
#pragma once

#include "maps/text.h"

typedef enum { COLUMN_X, COLUMN_Y, COLUMN_HEADING, COLUMN_LIGHT, COLUMN_SOUND, COLUMNS } Column;

extern const char *const column_names[COLUMNS];

// It starts as zeros.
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

// Takes the title of the table's next column.
void columns_add(Columns *columns, Text title);
size_t columns_found(const Columns *columns);
// Refuses a header, on `line`, that lacks a column or leaves one in doubt.
bool columns_check(const Columns *columns, size_t line, Error *error);
