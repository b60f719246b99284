#include "store/database.h"

#include "store/checksums.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

typedef struct Prepared {
  const char *sql;
  sqlite3_stmt *statement;
  struct Prepared *next;
} Prepared;

enum { BUSY_MILLISECONDS = 10000 };

static bool explain(const Database *database, Error *error) {
  int cause = sqlite3_system_errno(database->connection);
  int code = sqlite3_errcode(database->connection);
  if (code == SQLITE_CORRUPT) {
    return FAIL(error, ERROR_STORAGE, "",
                "the store is damaged, or another program has changed it; restore a backup");
  }
  bool from_system = cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
  return FAIL(error, ERROR_STORAGE, "", "the store failed: %s%s%s",
              sqlite3_errmsg(database->connection), from_system ? ": " : "",
              from_system ? strerror(cause) : "");
}

// Its count of the memory in use puts a lock around every allocation, and each table that a query
// makes for itself would begin by allocating twenty pages.
__attribute__((constructor)) static void configure_sqlite(void) {
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
}

// A query takes our lock once, where SQLite's own is taken again for each column.
bool database_open(Database *database, const char *path, const char *vfs, int flags, Error *error) {
  static pthread_once_t registered = PTHREAD_ONCE_INIT;
  pthread_once(&registered, checksums_register);
  if (sqlite3_open_v2(path, &database->connection, flags | SQLITE_OPEN_NOMUTEX, vfs) != SQLITE_OK) {
    return explain(database, error);
  }
  sqlite3_busy_timeout(database->connection, BUSY_MILLISECONDS);
  return (database->turn = sqlite3_mutex_alloc(SQLITE_MUTEX_RECURSIVE)) || FAIL_NO_MEMORY(error);
}

void database_close(Database *database) {
  while (database->prepared) {
    Prepared *prepared = database->prepared;
    database->prepared = prepared->next;
    sqlite3_finalize(prepared->statement);
    free(prepared);
  }
  sqlite3_close(database->connection);
  sqlite3_mutex_free(database->turn);
  *database = (Database){0};
}

bool database_execute(Database *database, const char *script, Error *error) {
  return sqlite3_exec(database->connection, script, NULL, NULL, NULL) == SQLITE_OK ||
         explain(database, error);
}

static sqlite3_stmt *prepare(Database *database, const char *sql, Error *error) {
  Prepared *prepared = NULL;
  LL_SEARCH_SCALAR(database->prepared, prepared, sql, sql);
  if (prepared) {
    return prepared->statement;
  }
  if (!(prepared = malloc(sizeof *prepared))) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  if (sqlite3_prepare_v2(database->connection, sql, -1, &prepared->statement, NULL) != SQLITE_OK) {
    free(prepared);
    explain(database, error);
    return NULL;
  }
  prepared->sql = sql;
  LL_PREPEND(database->prepared, prepared);
  return prepared->statement;
}

static int bind(sqlite3_stmt *statement, int index, const Argument *argument) {
  switch (argument->type) {
  case SQLITE_INTEGER:
    return sqlite3_bind_int64(statement, index, argument->integer);
  case SQLITE_FLOAT:
    return sqlite3_bind_double(statement, index, argument->real);
  case SQLITE_TEXT:
    return sqlite3_bind_text(statement, index, argument->bytes, -1, SQLITE_STATIC);
  default:
    return sqlite3_bind_blob64(statement, index, argument->bytes, argument->size, SQLITE_STATIC);
  }
}

static bool run_statement(Database *database, sqlite3_stmt *statement, const Argument *arguments,
                          RowReader *read, void *destination, Error *error) {
  for (int i = 0; arguments && arguments[i].type; i++) {
    if (bind(statement, i + 1, &arguments[i]) != SQLITE_OK) {
      return explain(database, error);
    }
  }
  int status = 0;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    if (read && !read(statement, destination, error)) {
      return false;
    }
  }
  return status == SQLITE_DONE || explain(database, error);
}

bool database_query(Database *database, const char *sql, const Argument *arguments, RowReader *read,
                    void *destination, Error *error) {
  sqlite3_mutex_enter(database->turn);
  sqlite3_stmt *statement = prepare(database, sql, error);
  bool ran = statement && run_statement(database, statement, arguments, read, destination, error);
  sqlite3_reset(statement);
  sqlite3_mutex_leave(database->turn);
  return ran;
}

bool read_integers(sqlite3_stmt *row, void *destination, Error *error) {
  (void)error;
  for (int column = 0; column < sqlite3_column_count(row); column++) {
    ((int64_t *)destination)[column] = sqlite3_column_int64(row, column);
  }
  return true;
}

bool read_text(sqlite3_stmt *row, void *destination, Error *error) {
  return column_copy(row, 0, destination, error);
}

bool column_copy(sqlite3_stmt *row, int column, char **text, Error *error) {
  if (sqlite3_column_type(row, column) == SQLITE_NULL) {
    *text = NULL;
    return true;
  }
  const char *stored = (const char *)sqlite3_column_text(row, column);
  *text = stored ? strdup(stored) : NULL;
  return *text || FAIL_NO_MEMORY(error);
}

void column_word(sqlite3_stmt *row, int column, char *word, size_t size) {
  const char *text = (const char *)sqlite3_column_text(row, column);
  size_t length = text ? strnlen(text, size - 1) : 0;
  memcpy(word, text ? text : "", length);
  word[length] = '\0';
}
