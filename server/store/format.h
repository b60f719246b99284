// The store's format: telling a file's version, and making a file of today's.
#pragma once

#include "store/database.h"

// How the file at `path` must be read: VFS_CHECKED, or NULL if it is from before checksums. Not for
// a process that has the store open, since closing a file drops SQLite's locks on it.
const char *format_vfs(const char *path);
// Opens a connection that changes nothing, and fails unless this hebbd can read the store.
bool format_open(Database *reader, const char *path, const char *vfs, int64_t *version,
                 Error *error);
// Writes the application's id and today's version.
bool format_stamp(Database *writer, Error *error);

// Each leaves the whole of a store of today's version at `path`, or else changes nothing.
bool format_create(const char *path, Error *error);
bool format_upgrade(const char *path, Error *error);
