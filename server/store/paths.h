// Paths, and the calls on files that both the store and the experiments' folders need.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

typedef struct {
  char text[PATH_MAX + 1]; // one more than the system takes, so a path cut short is refused
} Path;

Path path_in(const char *folder, const char *name);
Path path_with_suffix(const char *path, const char *suffix);
// -1 if there is no such file.
int64_t path_size(const char *path);
bool file_exists(const char *folder, const char *name);

// Fails with "cannot VERB PATH", and the cause in errno. Returns false.
bool fail_on_file(Error *error, const char *verb, const char *path);

// A file that is not there counts as copied.
bool file_copy(const char *from, const char *to, Error *error);
// Waits until the folder's new names are on disk. Some file systems cannot do this, and need not.
void folder_sync(const char *folder);
// Whether the file is on a file system that is known to be this machine's own.
bool file_is_local(int file);
