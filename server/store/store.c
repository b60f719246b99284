#include "store/store.h"

#include "log/log.h"
#include "store/checksums.h"
#include "store/folder.h"
#include "store/format.h"
#include "store/log_check.h"

#include <stdlib.h>
#include <unistd.h>

extern const char changes_script[];

static const char local_settings[] = "PRAGMA journal_mode = WAL;"
                                     "PRAGMA journal_size_limit = 8388608;"
                                     "PRAGMA synchronous = FULL;" CONNECTION_SETTINGS;

// The write-ahead log needs memory that all of the store's users share, which machines on a network
// do not have. A rollback journal needs only locks, but readers wait while a commit is written. If
// SQLite wrote pages before the commit, readers would have to wait from then on. The writing thread
// reads too, so it would wait for itself.
static const char network_settings[] = "PRAGMA journal_mode = TRUNCATE;"
                                       "PRAGMA cache_spill = OFF;"
                                       "PRAGMA synchronous = FULL;" CONNECTION_SETTINGS;

// Only a daemon that has had a store leaves any of these.
static bool has_had_store(const char *folder) {
  return file_exists(folder, STORE_FILE) || file_exists(folder, STORE_FILE "-wal") ||
         file_exists(folder, "experiments") || path_size(path_in(folder, LOCK_FILE).text) > 0;
}

static bool create_if_new(const char *folder, const char *path, Error *error) {
  int64_t size = path_size(path);
  if (size > 0) {
    return true;
  }
  if (has_had_store(folder)) {
    return FAIL(error, ERROR_STORAGE, "",
                "%.250s is %s, but the folder has been used; restore a backup, or to start with no "
                "data, move the whole folder away",
                path, size == 0 ? "empty" : "missing");
  }
  return format_create(path, error);
}

// An upgrade puts a new file in the old one's place, which is then locked in its turn.
static bool lock_and_upgrade(Store *store, const char *folder, const char *path, Error *error) {
  int old_file = folder_lock_store(folder, error);
  if (old_file < 0) {
    return false;
  }
  store_spend_reserve(store);
  bool upgraded = log_check(path, error) && format_upgrade(path, error);
  close(old_file);
  store->store_file = upgraded ? folder_lock_store(folder, error) : -1;
  return store->store_file >= 0;
}

static bool open_connections(Store *store, const char *path, Error *error) {
  bool is_local = file_is_local(store->store_file);
  if (!is_local) {
    LOG(LOG_INFO, "the store may be on a network, so it uses a slower journal that is safe there",
        "file", path);
  }
  int64_t version = 0;
  if (!database_open(&store->writer, path, VFS_CHECKED, SQLITE_OPEN_READWRITE, error)) {
    return false;
  }
  if (!database_execute(&store->writer, is_local ? local_settings : network_settings, error)) {
    return false;
  }
  if (!database_execute(&store->writer, changes_script, error)) {
    return false;
  }
  return format_open(&store->reader, path, VFS_CHECKED, &version, error);
}

static bool open_parts(Store *store, const char *folder, Error *error) {
  Path path = path_in(folder, STORE_FILE);
  store->lock_file = folder_lock(folder, error);
  if (store->lock_file < 0 || !create_if_new(folder, path.text, error)) {
    return false;
  }
  if (!lock_and_upgrade(store, folder, path.text, error) ||
      !open_connections(store, path.text, error)) {
    return false;
  }
  store_fill_reserve(store);
  store->compressor = ZSTD_createCCtx();
  return store->compressor || FAIL_NO_MEMORY(error);
}

Store *store_open(const char *folder, Error *error) {
  Store *store = malloc(sizeof *store);
  if (!store) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  *store = (Store){.lock_file = -1, .store_file = -1};
  if (!open_parts(store, folder, error)) {
    store_close(store);
    return NULL;
  }
  return store;
}

void store_close(Store *store) {
  database_close(&store->reader);
  database_close(&store->writer); // last, so that it folds the write-ahead log into the database
  ZSTD_freeCCtx(store->compressor);
  if (store->is_full) {
    store_fill_reserve(store);
  }
  if (store->store_file >= 0) {
    close(store->store_file);
  }
  if (store->lock_file >= 0) {
    close(store->lock_file);
  }
  free(store);
}

bool store_begin(Store *store, Error *error) {
  return database_run(&store->writer, "BEGIN IMMEDIATE", NULL, error);
}

// A log that has been folded into the database has room again without growing.
static void fold_log(Store *store) {
  Error ignored;
  database_run(&store->writer, "PRAGMA wal_checkpoint(PASSIVE)", NULL, &ignored);
}

bool store_commit(Store *store, Error *error) {
  if (database_run(&store->writer, "COMMIT", NULL, error)) {
    if (store->is_full) {
      fold_log(store);
    }
    return true;
  }
  // If only the flush failed, the transaction lies whole in the log, and a crash would bring it
  // back; any other write takes its place there.
  bool in_log = sqlite3_extended_errcode(store->writer.connection) == SQLITE_IOERR_FSYNC;
  store_roll_back(store);
  if (in_log) {
    Error ignored;
    format_stamp(&store->writer, &ignored);
  }
  fold_log(store);
  return false;
}

void store_roll_back(Store *store) {
  Error ignored; // after most failures SQLite has rolled back already
  database_run(&store->writer, "ROLLBACK", NULL, &ignored);
}
