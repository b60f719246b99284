// The store's files in a data folder: their names, who holds them, and what they lie on.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

#define STORE_FILE "hebbd.sqlite"
#define LOCK_FILE "lock"

typedef struct {
  char text[PATH_MAX];
} FilePath;

FilePath folder_path(const char *folder, const char *name);
// Of a file that SQLite keeps beside the store, such as "-wal".
FilePath path_with_suffix(const char *path, const char *suffix);
// -1 if there is no such file.
int64_t path_size(const char *path);
// Blames `path` for errno. Returns false.
bool fail_on_path(const char *verb, const char *path, Error *error);

// Makes an empty file for its owner's eyes alone. SQLite's other files then get the same mode.
bool file_make_private(const char *path, Error *error);
// Renames a file that is on disk, and waits until its new name is too.
bool file_publish(const char *draft, const char *path, Error *error);

// A daemon locks two files. The lock file comes first, since there may be no store yet. The store
// itself is locked as well, since people delete lock files. Each returns a descriptor that holds
// the lock until it is closed, or -1.
int folder_lock(const char *folder, Error *error);
int folder_lock_store(const char *folder, Error *error);

// Whether the file is on a file system that is known to be this machine's own.
bool file_is_local(int file);
