// The files of an experiment's folder, and how they are written safely.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stddef.h>

#define SPEC_FILE "resolved-spec.json"
#define CHECKPOINT_FILE "checkpoint.bin"
#define ROWS_FILE "trials.csv"
#define REPORT_FILE "report.html"
#define SUMMARY_FILE "summary.json" // written last, so it marks a finished run

typedef struct {
  char text[PATH_MAX + 1]; // one more than the system takes, so a path cut short is refused
} Path;

typedef struct {
  const void *bytes;
  size_t size;
} Piece;

Path path_in(const char *folder, const char *name);
bool file_exists(const char *folder, const char *name);

// Blames `path` for errno. Returns false.
bool fail_on_file(Error *error, const char *verb, const char *path);
// Makes the folders above it too.
bool folder_make(const char *path, Error *error);
bool file_write_all(int descriptor, Piece piece);
// Puts the pieces on disk under that name: wholly, or not at all.
bool file_replace(const char *folder, const char *name, const Piece *pieces, size_t count,
                  Error *error);
// Compact JSON, laid out for people to read.
bool file_replace_json(const char *folder, const char *name, Piece json, Error *error);
// A file that is not there counts as removed.
bool file_remove(const char *folder, const char *name, Error *error);
