// Copies a store for a backup.
#include "store/checksums.h"
#include "store/folder.h"
#include "store/format.h"
#include "store/log_check.h"

#include <unistd.h>

// The store, and whatever SQLite may keep beside it.
static const char *const suffixes[] = {"", "-wal", "-journal", "-shm"};
enum { SUFFIX_COUNT = sizeof suffixes / sizeof *suffixes };

static bool copy_contents(const char *path, const char *copy, bool checks, Error *error) {
  Database source = {0};
  const char *vfs = format_vfs(path);
  int64_t version = 0;
  if (vfs && !checks) {
    vfs = VFS_UNCHECKED;
  }
  bool copied = format_open(&source, path, vfs, &version, error) && file_make_private(copy, error);
  if (copied) {
    copied = database_run(&source, "VACUUM INTO ?", ARGUMENTS(TEXT(copy)), error);
  }
  database_close(&source);
  return copied;
}

static bool copy_files(const char *path, const char *copy, Error *error) {
  for (size_t i = 0; i < SUFFIX_COUNT; i++) {
    if (!file_copy(path_with_suffix(path, suffixes[i]).text,
                   path_with_suffix(copy, suffixes[i]).text, error)) {
      return false;
    }
  }
  return true;
}

// Even to read a store, SQLite makes files beside it, which a full or read-only disk refuses.
static bool copy_from_scratch_copy(const char *path, const char *copy, bool checks, Error *error) {
  Path scratch = path_with_suffix(copy, ".scratch");
  bool copied =
      copy_files(path, scratch.text, error) && copy_contents(scratch.text, copy, checks, error);
  for (size_t i = 0; i < SUFFIX_COUNT; i++) {
    unlink(path_with_suffix(scratch.text, suffixes[i]).text);
  }
  return copied;
}

bool store_back_up(const char *folder, const char *copy_folder, bool checks, Error *error) {
  Path path = path_in(folder, STORE_FILE);
  Path copy = path_in(copy_folder, STORE_FILE);
  if (path_size(path.text) == 0) {
    return FAIL(error, ERROR_STORAGE, "", "%.300s is empty", path.text);
  }
  // A daemon checked its log as it started, and may be writing to it now.
  if (checks && !store_is_in_use(folder) && !log_check(path.text, error)) {
    return false;
  }
  if (copy_contents(path.text, copy.text, checks, error)) {
    return true;
  }
  if (store_is_in_use(folder)) {
    return false;
  }
  Error second; // the first error is the one to report
  bool copied = copy_from_scratch_copy(path.text, copy.text, checks, &second);
  return copied && !store_is_in_use(folder); // a daemon that started meanwhile may have torn it
}
