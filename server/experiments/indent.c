#include "experiments/indent.h"

#include <stdbool.h>

enum { SHORT_LENGTH = 120 };

static const char *past_string(const char *at) {
  for (at++; *at != '"'; at++) {
    at += *at == '\\';
  }
  return at + 1;
}

// The end of the list or object at `start` if it belongs on one line; else NULL.
static const char *end_of_line(const char *start, const char *limit) {
  bool has_text = false;
  int depth = 0;
  for (const char *at = start; at < limit;) {
    depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    has_text = has_text || *at == '"';
    at = *at == '"' ? past_string(at) : at + 1;
    if (has_text && at - start > SHORT_LENGTH) {
      return NULL;
    }
    if (depth == 0) {
      return at;
    }
  }
  return NULL;
}

static void break_line(const Indenter *indenter) {
  putc_unlocked('\n', indenter->stream);
  for (int i = 0; i < 2 * indenter->depth; i++) {
    putc_unlocked(' ', indenter->stream);
  }
}

void indent_json(Indenter *indenter, const char *json, size_t length) {
  FILE *stream = indenter->stream;
  for (const char *at = json, *end = NULL; at < json + length; at = end) {
    bool opens = *at == '{' || *at == '[';
    const char *whole = NULL; // the end of a value that is copied as it is
    if (opens) {
      whole = end_of_line(at, json + length);
    } else if (*at == '"') {
      whole = past_string(at);
    }
    end = whole ? whole : at + 1;
    if (*at == '}' || *at == ']') {
      indenter->depth--;
      break_line(indenter);
    }
    fwrite_unlocked(at, 1, (size_t)(end - at), stream);
    if (*at == ',' || (opens && !whole)) {
      indenter->depth += opens;
      break_line(indenter);
    } else if (*at == ':') {
      putc_unlocked(' ', stream);
    }
  }
  if (indenter->depth == 0) {
    putc_unlocked('\n', stream);
  }
}
