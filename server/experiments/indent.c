#include "experiments/indent.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHORT_LENGTH = 120 };

static const char *past_string(const char *at) {
  for (at++; *at != '"'; at++) {
    at += *at == '\\';
  }
  return at + 1;
}

// The end of the list or object at `start` if it belongs on one line; else NULL.
static const char *end_of_line(const char *start) {
  bool has_text = false;
  int depth = 0;
  const char *at = start;
  do {
    depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    has_text = has_text || *at == '"';
    at = *at == '"' ? past_string(at) : at + 1;
    if (has_text && at - start > SHORT_LENGTH) {
      return NULL;
    }
  } while (depth > 0);
  return at;
}

char *json_indent(const char *json, size_t length, size_t *size) {
  char *text = NULL;
  FILE *stream = open_memstream(&text, size);
  if (!stream) {
    return NULL;
  }
  int depth = 0;
  for (const char *at = json, *end = NULL; at < json + length; at = end) {
    bool opens = *at == '{' || *at == '[';
    const char *whole = opens ? end_of_line(at) : *at == '"' ? past_string(at) : NULL;
    end = whole ? whole : at + 1;
    if (*at == '}' || *at == ']') {
      fprintf(stream, "\n%*s", 2 * --depth, "");
    }
    fwrite(at, 1, (size_t)(end - at), stream);
    if (*at == ',' || (opens && !whole)) {
      depth += opens;
      fprintf(stream, "\n%*s", 2 * depth, "");
    } else if (*at == ':') {
      fputc(' ', stream);
    }
  }
  bool failed = fputc('\n', stream) == EOF || ferror(stream);
  if (fclose(stream) != 0 || failed) {
    free(text);
    return NULL;
  }
  return text;
}
