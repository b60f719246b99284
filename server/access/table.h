// The rows and cells of a CSV file.
#pragma once

#include "maps/text.h"

enum { TABLE_ROWS_MAX = 4000, TABLE_COLUMNS_MAX = 64 }; // further columns are not kept

typedef struct {
  size_t line;                          // on which it starts, from 1
  size_t count, filled;                 // its cells, and those of them that are not empty
  const char *cells[TABLE_COLUMNS_MAX]; // without the spaces around them
} TableRow;

// Empty rows are left out. It starts as zeros.
typedef struct {
  TableRow *rows;
  size_t count;
  char *storage;
} Table;

// Clear the table afterwards, even if this fails.
bool table_read(Table *table, Text text, char separator, Error *error);
void table_clear(Table *table);

// "" past the row's end.
static inline const char *table_cell(const TableRow *row, size_t column) {
  return column < row->count ? row->cells[column] : "";
}
