// Files, and their bytes as text.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
  const char *start, *end;
} Text;

static inline size_t text_length(Text text) {
  return (size_t)(text.end - text.start);
}

// Drops a byte order mark, and turns UTF-16 into UTF-8. `*storage` is for the caller to free once
// it is done with `*text`.
bool text_decode(Text *text, char **storage, Error *error);

// A file or pipe of at most `limit` bytes, decoded as above, with a NUL after it, for the caller to
// free. "-" is standard input. An error names the path. `length` may be NULL.
char *file_read_whole(const char *path, size_t limit, size_t *length, Error *error);
