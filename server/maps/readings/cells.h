// One row of a table, split into its cells.
#pragma once

#include "maps/text.h"

#include <stdint.h>

enum { ROW_LENGTH_MAX = 1 << 16 };

// This is over a megabyte, so it belongs on the heap.
typedef struct {
  size_t count;
  Text items[ROW_LENGTH_MAX + 1]; // without their quotes or the spaces around them
  char unquoted[ROW_LENGTH_MAX];  // where the cells of a row with quotes are kept
  size_t unquoted_length;
  char separator;
} Cells;

// False if the row is too long, or if a quotation mark is out of place, or is never closed. If the
// separator is a space, a run of them counts as one.
bool cells_split(Cells *cells, Text row, char separator);
