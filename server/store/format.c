#include "store/format.h"

#include "log/log.h"
#include "migrations.h"
#include "store/checksums.h"
#include "store/folder.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DECLARE_MIGRATION(version, script) extern const char(script)[];
MIGRATIONS(DECLARE_MIGRATION)

#define MIGRATION_ROW(version, script) {version, script},
static const struct {
  int version; // that it leads to
  const char *script;
} migrations[] = {MIGRATIONS(MIGRATION_ROW)};

enum { APPLICATION_ID = 0x68656262 }; // "hebb"
enum { FIRST_VERSION_WITH_CHECKSUMS = 3 };

// Two fields of the header show that a store has checksums. Either is enough, so that no flipped
// bit can turn the checks off. A newer store, whose pages may be laid out in another way, is read
// only far enough to be refused.
const char *format_vfs(const char *path) {
  enum { TRAILER_SIZE_OFFSET = 20, VERSION_OFFSET = 60 }; // in SQLite's header
  uint8_t trailer_size = 0;
  uint32_t version = 0;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    (void)!pread(file, &trailer_size, sizeof trailer_size, TRAILER_SIZE_OFFSET);
    (void)!pread(file, &version, sizeof version, VERSION_OFFSET);
    close(file);
  }
  version = be32toh(version);
  bool is_known_to_have_them = version >= FIRST_VERSION_WITH_CHECKSUMS && version <= STORE_VERSION;
  return trailer_size == PAGE_TRAILER_BYTES || is_known_to_have_them ? VFS_CHECKED : NULL;
}

bool format_open(Database *reader, const char *path, const char *vfs, int64_t *version,
                 Error *error) {
  // Only a connection that can write will undo a transaction that a crash cut short.
  bool has_journal = path_size(path_with_suffix(path, "-journal").text) > 0;
  int64_t found[3] = {0};
  if (!database_open(reader, path, vfs, has_journal ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY,
                     error) ||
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
  if (*version > STORE_VERSION) {
    return FAIL(error, ERROR_VERSION_MISMATCH, "",
                "%.250s is from a newer hebbd: its format is %" PRId64
                ", and this one reads up to %d",
                path, *version, STORE_VERSION);
  }
  return true;
}

bool format_stamp(Database *writer, Error *error) {
  char script[96];
  snprintf(script, sizeof script, "PRAGMA application_id = %d; PRAGMA user_version = %d",
           APPLICATION_ID, STORE_VERSION);
  return database_execute(writer, script, error);
}

// It holds for a file that is still empty, and for the copy that VACUUM INTO makes.
static void leave_room_for_checksums(Database *database) {
  sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_RESERVE_BYTES,
                       &(int){PAGE_TRAILER_BYTES});
}

// A draft needs no journal. auto_vacuum hands a deleted session's pages back to the file system.
static const char draft_settings[] = "PRAGMA page_size = 4096;"
                                     "PRAGMA journal_mode = OFF;"
                                     "PRAGMA synchronous = FULL;"
                                     "PRAGMA auto_vacuum = FULL;" CONNECTION_SETTINGS "BEGIN;";

static bool run_migrations(Database *draft, int64_t version, Error *error) {
  leave_room_for_checksums(draft);
  if (!database_execute(draft, draft_settings, error)) {
    return false;
  }
  for (size_t i = 0; i < sizeof migrations / sizeof *migrations; i++) {
    if (migrations[i].version > version && !database_execute(draft, migrations[i].script, error)) {
      return false;
    }
  }
  return format_stamp(draft, error) && database_execute(draft, "COMMIT", error);
}

static bool migrate(const char *path, int64_t version, Error *error) {
  Database draft = {0};
  bool migrated = database_open(&draft, path, VFS_UNCHECKED, SQLITE_OPEN_READWRITE, error) &&
                  run_migrations(&draft, version, error);
  database_close(&draft);
  return migrated;
}

// The old log is folded in first, since SQLite would apply one that it found to the new file.
static bool copy_with_checksums(const char *path, const char *vfs, const char *copy, Error *error) {
  Database old = {0};
  bool folded = database_open(&old, path, vfs, SQLITE_OPEN_READWRITE, error) &&
                database_execute(&old, "PRAGMA journal_mode = DELETE", error);
  database_close(&old);
  bool copied =
      folded && database_open(&old, path, vfs ? vfs : VFS_UNCHECKED, SQLITE_OPEN_READONLY, error);
  if (copied) {
    leave_room_for_checksums(&old);
    copied = database_run(&old, "VACUUM INTO ?", ARGUMENTS(TEXT(copy)), error);
  }
  database_close(&old);
  return copied;
}

static void copy_ownership(const char *path, const char *copy) {
  struct stat status;
  if (stat(path, &status) == 0) {
    (void)!chown(copy, status.st_uid, status.st_gid); // root may be running a service's folder
  }
}

// Version 0 is no store at all.
static bool fill_draft(const char *path, const char *vfs, int64_t version, const char *draft,
                       Error *error) {
  if (version != 0 && !copy_with_checksums(path, vfs, draft, error)) {
    return false;
  }
  return migrate(draft, version, error);
}

static bool rebuild(const char *path, const char *vfs, int64_t version, Error *error) {
  Path draft = path_with_suffix(path, ".new");
  if (!file_make_private(draft.text, error)) {
    return false;
  }
  copy_ownership(path, draft.text);
  bool rebuilt =
      fill_draft(path, vfs, version, draft.text, error) && file_publish(draft.text, path, error);
  if (!rebuilt) {
    unlink(draft.text);
  }
  return rebuilt;
}

bool format_create(const char *path, Error *error) {
  return rebuild(path, NULL, 0, error);
}

bool format_upgrade(const char *path, Error *error) {
  Database reader = {0};
  const char *vfs = format_vfs(path);
  int64_t version = 0;
  bool readable = format_open(&reader, path, vfs, &version, error);
  database_close(&reader);
  if (!readable || version == STORE_VERSION) {
    return readable;
  }
  if (version == 0) { // as when it was cut to a byte, or the sqlite3 shell made it
    return FAIL(error, ERROR_STORAGE, "",
                "%.250s is empty, but the folder has been used; restore a backup, or to start with "
                "no data, move the whole folder away",
                path);
  }
  Path target; // a symbolic link must go on pointing at the store
  if (!realpath(path, target.text)) {
    return fail_on_file(error, "open", path);
  }
  LOG(LOG_INFO, "upgrading the store", "file", path);
  return rebuild(target.text, vfs, version, error) ||
         FAIL(error, error->kind, "",
              "cannot upgrade %.120s, which needs room for a copy of it: %.200s", path,
              error->message);
}
