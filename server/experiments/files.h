// The files of an experiment's folder, and how they are written safely.
#pragma once

#include "base/error.h"
#include "store/paths.h"
#include "json/writer.h"

#include <stdio.h>
#include <sys/types.h>

#define SPEC_FILE "resolved-spec.json"
#define CHECKPOINT_FILE "checkpoint.bin"
#define ROWS_FILE "trials.csv"
#define PAIRED_ROWS_FILE "paired-rows.csv" // in its place, until a run that keeps no rows ends
#define REPORT_FILE "report.html"
#define SUMMARY_FILE "summary.json" // written last, so it marks a finished run

typedef struct {
  const void *bytes;
  size_t size;
} Piece;

uint64_t checksum_of(Piece piece);

// Says that the file is not as it was written. Returns false.
bool fail_on_damage(Error *error, const char *path);
// Makes the folders above it too, where they are missing.
bool folder_make(const char *path, mode_t mode, Error *error);

// The file's bytes with a NUL after them, for the caller to free.
char *file_read(const char *folder, const char *name, size_t *size, Error *error);
int64_t file_size(const char *folder, const char *name); // 0 if there is no such file

// The C library's own buffer is a page, and a system call for each would show.
typedef struct {
  char bytes[1 << 16];
} StreamBuffer;

// As fopen, but with that buffer, which must outlive the stream.
FILE *file_open(const char *path, const char *mode, StreamBuffer *buffer);

// A file that takes its name once it is on disk: wholly, or not at all.
typedef struct {
  FILE *stream;
  const char *folder, *name;
  StreamBuffer buffer;
} FileDraft;

bool draft_open(FileDraft *draft, const char *folder, const char *name, Error *error);
// The checksum of what has been written so far, as checksum_of would give it.
bool draft_checksum(FileDraft *draft, uint64_t *checksum, Error *error);
// Ends it, and fails if any write to the stream did.
bool draft_publish(FileDraft *draft, Error *error);
void draft_discard(FileDraft *draft); // one that has ended, or is zeros, is fine

// A draft from beginning to end.
bool file_replace(const char *folder, const char *name, Piece text, Error *error);
// The same with the writer's JSON, laid out for people to read. Frees the writer.
bool file_replace_json(const char *folder, const char *name, JsonWriter *json, Error *error);
// Makes an empty file, which a full disk still has room for.
bool file_touch(const char *folder, const char *name, Error *error);
// A file that is not there counts as removed.
bool file_remove(const char *folder, const char *name, Error *error);
