#include "store/usage_rows.h"

#include "store/database.h"

#include <stdlib.h>

static bool read_row(sqlite3_stmt *row, void *destination, Error *error) {
  Usage *usage = destination;
  if (usage->count == usage->capacity) {
    UsageRow *rows = reallocarray(usage->rows, 2 * usage->count + 8, sizeof *rows);
    if (!rows) {
      return FAIL_NO_MEMORY(error);
    }
    *usage = (Usage){rows, usage->count, 2 * usage->count + 8};
  }
  usage->rows[usage->count++] = (UsageRow){
      sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
  return true;
}

bool store_read_usage(Store *store, Usage *usage, Error *error) {
  usage->count = 0;
  return database_query(
             &store->writer,
             "SELECT owner, sessions, bytes FROM changed_usage CROSS JOIN usage USING (owner)",
             NULL, read_row, usage, error) &&
         database_run(&store->writer, "DELETE FROM changed_usage", NULL, error);
}
