// Files, and their bytes as text.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <string.h>

typedef struct {
  const char *start, *end;
} Text;

static inline size_t text_length(Text text) {
  return (size_t)(text.end - text.start);
}

static inline Text text_of(const char *string) {
  return (Text){string, string + strlen(string)};
}

// Without the spaces around it, no-break ones included.
Text text_trim(Text text);
// Ignores letter case.
bool text_is(Text text, const char *word);

// A text's lines, whichever way they end. Start with {.rest = text}.
typedef struct {
  Text rest;
  size_t number; // of the line last taken, from 1
} Lines;

bool lines_take(Lines *lines, Text *line);

// The start of a text, safe to print in a message.
typedef struct {
  char text[44];
} Excerpt;

Excerpt text_excerpt(Text text);

// Drops a byte order mark, and turns UTF-16 into UTF-8. `*storage` is for the caller to free once
// it is done with `*text`.
bool text_decode(Text *text, char **storage, Error *error);

// A file or pipe of at most `limit` bytes, decoded as above, with a NUL after it, for the caller to
// free. "-" is standard input. An error names the path. `length` may be NULL.
char *file_read_whole(const char *path, size_t limit, size_t *length, Error *error);
