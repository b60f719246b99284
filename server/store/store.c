#include "store/store.h"

#include "migrations.h"
#include "store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define DECLARE_MIGRATION(version, script) extern const char script[];
MIGRATIONS(DECLARE_MIGRATION)

#define MIGRATION_ROW(version, script) {version, script},
static const struct {
  int version; // that it leads to
  const char *script;
} migrations[] = {MIGRATIONS(MIGRATION_ROW)};

extern const char changes_script[];

enum { APPLICATION_ID = 0x68656262 }; // "hebb"

// auto_vacuum hands a deleted session's pages back to the file system.
static const char writer_settings[] = "PRAGMA auto_vacuum = FULL;"
                                      "PRAGMA journal_mode = WAL;"
                                      "PRAGMA journal_size_limit = 8388608;"
                                      "PRAGMA synchronous = FULL;"
                                      "PRAGMA temp_store = MEMORY;"
                                      "PRAGMA recursive_triggers = ON;" // REPLACE too
                                      "PRAGMA foreign_keys = ON;";

typedef struct {
  char text[PATH_MAX];
} Path;

static Path path_in(const char *folder, const char *name) {
  Path path;
  snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
  return path;
}

static Path store_path(const char *folder) {
  return path_in(folder, "hebbd.sqlite");
}

// Makes the file, if it is missing, for its owner's eyes alone; SQLite's other files follow suit.
static int open_private(const char *path, Error *error) {
  int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) {
    error_set(error, ERROR_STORAGE, "", "cannot open %.300s: %s", path, strerror(errno));
  }
  return file;
}

static bool touch_private(const char *path, Error *error) {
  int file = open_private(path, error);
  return file >= 0 && close(file) == 0;
}

static bool lock_folder(Store *store, const char *folder, Error *error) {
  if ((store->lock_file = open_private(path_in(folder, "lock").text, error)) < 0) {
    return false;
  }
  // Whoever asks whether the folder is in use holds the lock for a moment.
  for (int tries = 0; tries < 10; tries++) {
    usleep(tries > 0 ? 20000 : 0);
    if (flock(store->lock_file, LOCK_EX | LOCK_NB) == 0) {
      return true;
    }
  }
  return errno == EWOULDBLOCK
             ? FAIL(error, ERROR_CONFLICT, "", "another hebbd is using %s", folder)
             : FAIL(error, ERROR_STORAGE, "", "cannot lock %s: %s", folder, strerror(errno));
}

// Reads through a connection that cannot write, so that a store which is refused stays untouched.
static bool read_version(Database *reader, const char *path, int64_t *version, Error *error) {
  int64_t found[3] = {0};
  if (!database_open(reader, path, SQLITE_OPEN_READONLY, error) ||
      !database_query(reader,
                      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
                      " FROM pragma_user_version, pragma_application_id",
                      NULL, read_integers, found, error)) {
    return FAIL(error, error->kind, "", "%.180s: %.200s", path, error->message);
  }
  *version = found[0];
  if (found[1] != APPLICATION_ID && (found[2] > 0 || *version != 0)) {
    return FAIL(error, ERROR_STORAGE, "", "%.300s is not a hebbd store", path);
  }
  return *version <= STORE_VERSION || FAIL(error, ERROR_VERSION_MISMATCH, "",
                                           "%.250s is from a newer hebbd: its format is %" PRId64
                                           ", and this one reads up to %d",
                                           path, *version, STORE_VERSION);
}

static bool stamp(Store *store, Error *error) {
  char script[96];
  snprintf(script, sizeof script, "PRAGMA application_id = %d; PRAGMA user_version = %d",
           APPLICATION_ID, STORE_VERSION);
  return database_execute(&store->writer, script, error);
}

static bool migrate(Store *store, int64_t version, Error *error) {
  if (version == STORE_VERSION) {
    return true;
  }
  bool migrated = store_begin(store, error);
  for (size_t i = 0; migrated && i < sizeof migrations / sizeof *migrations; i++) {
    migrated = migrations[i].version <= version ||
               database_execute(&store->writer, migrations[i].script, error);
  }
  return migrated && stamp(store, error) && store_commit(store, error);
}

static bool open_connections(Store *store, const char *path, Error *error) {
  int64_t version = 0;
  bool readable = touch_private(path, error) && read_version(&store->reader, path, &version, error);
  database_close(&store->reader);
  return readable && database_open(&store->writer, path, SQLITE_OPEN_READWRITE, error) &&
         database_execute(&store->writer, writer_settings, error) &&
         migrate(store, version, error) &&
         database_execute(&store->writer, changes_script, error) &&
         read_version(&store->reader, path, &version, error);
}

Store *store_open(const char *folder, Error *error) {
  Store *store = calloc(1, sizeof *store);
  if (!store) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  if (!lock_folder(store, folder, error) ||
      !open_connections(store, store_path(folder).text, error) ||
      !((store->compressor = ZSTD_createCCtx()) || FAIL_NO_MEMORY(error))) {
    store_close(store);
    return NULL;
  }
  store_fill_reserve(store);
  return store;
}

void store_close(Store *store) {
  database_close(&store->reader);
  database_close(&store->writer); // last, so that it folds the write-ahead log into the database
  ZSTD_freeCCtx(store->compressor);
  if (store->lock_file >= 0) {
    store_spend_reserve(store);
    close(store->lock_file);
  }
  free(store);
}

bool store_exists(const char *folder) {
  return access(store_path(folder).text, F_OK) == 0;
}

bool store_is_in_use(const char *folder) {
  int file = open(path_in(folder, "lock").text, O_RDONLY | O_CLOEXEC);
  bool in_use = file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0;
  if (file >= 0) {
    close(file);
  }
  return in_use;
}

bool store_begin(Store *store, Error *error) {
  return database_run(&store->writer, "BEGIN IMMEDIATE", NULL, error);
}

bool store_commit(Store *store, Error *error) {
  if (database_run(&store->writer, "COMMIT", NULL, error)) {
    return true;
  }
  // If only the flush failed, the transaction lies whole in the log, and a crash would bring it
  // back; any other write takes its place there. If the disk is full, a log that is folded in has
  // room again without growing.
  bool in_log = sqlite3_extended_errcode(store->writer.connection) == SQLITE_IOERR_FSYNC;
  Error ignored;
  store_roll_back(store);
  if (in_log) {
    stamp(store, &ignored);
  }
  database_run(&store->writer, "PRAGMA wal_checkpoint(PASSIVE)", NULL, &ignored);
  return false;
}

void store_roll_back(Store *store) {
  Error ignored; // after most failures SQLite has rolled back already
  database_run(&store->writer, "ROLLBACK", NULL, &ignored);
}

bool store_back_up(const char *folder, const char *copy_folder, Error *error) {
  Database source = {0};
  Path copy = store_path(copy_folder);
  int64_t version = 0;
  bool copied = read_version(&source, store_path(folder).text, &version, error) &&
                touch_private(copy.text, error) &&
                database_run(&source, "VACUUM INTO ?", ARGUMENTS(TEXT(copy.text)), error);
  database_close(&source);
  return copied;
}
