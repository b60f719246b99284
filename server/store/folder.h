// The store's files in a data folder: their names, and who holds them.
#pragma once

#include "store/paths.h"

#define STORE_FILE "hebbd.sqlite"
#define LOCK_FILE "lock"

// Makes an empty file for its owner's eyes alone. SQLite's other files then get the same mode.
bool file_make_private(const char *path, Error *error);
// Renames a file that is on disk, and waits until its new name is too.
bool file_publish(const char *draft, const char *path, Error *error);

// A daemon locks two files. The lock file comes first, since there may be no store yet. The store
// itself is locked as well, since people delete lock files. Each returns a descriptor that holds
// the lock until it is closed, or -1.
int folder_lock(const char *folder, Error *error);
int folder_lock_store(const char *folder, Error *error);
