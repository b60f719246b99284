// The store's own way into SQLite: a connection that any thread may use, one at a time.
#pragma once

#include "base/error.h"
#include "store/user_rows.h"

#include <sqlite3.h>
#include <stdint.h>
#include <zstd.h>

typedef struct {
  sqlite3 *connection;
  sqlite3_mutex *turn;
  struct Prepared *prepared;
} Database;

struct Store {
  Database writer;
  Database reader; // sees only what is committed
  ZSTD_CCtx *compressor;
  int lock_file, store_file;     // each holds a lock
  bool is_full;                  // the disk has no room for the whole reserve
  bool has_unfinished_deletions; // see store_finish_deleting
};

// Sets room aside for deleting, or what there is of it.
void store_fill_reserve(Store *store);

// For each connection that writes. Without recursive triggers, REPLACE would run none.
#define CONNECTION_SETTINGS                                                                        \
  "PRAGMA temp_store = MEMORY; PRAGMA recursive_triggers = ON; PRAGMA foreign_keys = ON;"

typedef struct {
  int type; // one of SQLite's; 0 ends a list
  int64_t integer;
  double real;
  const void *bytes;
  size_t size;
} Argument;

#define INTEGER(value) ((Argument){SQLITE_INTEGER, .integer = (int64_t)(value)})
#define REAL(value) ((Argument){SQLITE_FLOAT, .real = (double)(value)})
#define TEXT(value) ((Argument){SQLITE_TEXT, .bytes = (value)}) // NULL binds null
#define BLOB(value, length) ((Argument){SQLITE_BLOB, .bytes = (value), .size = (length)})
#define ARGUMENTS(...) ((const Argument[]){__VA_ARGS__, {0}})

typedef bool RowReader(sqlite3_stmt *row, void *destination, Error *error);

// `vfs` is one of checksums.h, or NULL for SQLite's own.
bool database_open(Database *database, const char *path, const char *vfs, int flags, Error *error);
void database_close(Database *database);

// Runs a script, such as a migration, on a connection that no other thread uses.
bool database_execute(Database *database, const char *script, Error *error);
// `sql` is one statement in static storage, which is prepared once. `arguments` may be NULL.
bool database_query(Database *database, const char *sql, const Argument *arguments, RowReader *read,
                    void *destination, Error *error);

static inline bool database_run(Database *database, const char *sql, const Argument *arguments,
                                Error *error) {
  return database_query(database, sql, arguments, NULL, NULL, error);
}

// Reads every column into an array of int64_t.
RowReader read_integers;
// Reads the first column into a char *, for the caller to free.
RowReader read_text;
// A short text, or "" for null.
void column_word(sqlite3_stmt *row, int column, char *word, size_t size);
// A copy of a column for the caller to free, or NULL for null.
bool column_copy(sqlite3_stmt *row, int column, char **text, Error *error);
// The same of a digest, but in place: it lasts as long as the row.
bool column_digest(sqlite3_stmt *row, int column, const Digest **digest, Error *error);
