#include "maps/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool begins_with(Text text, const char *mark) {
  return text_length(text) >= strlen(mark) && memcmp(text.start, mark, strlen(mark)) == 0;
}

static bool is_blank(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static bool is_no_break_space(const char *at) {
  return at[0] == '\xc2' && at[1] == '\xa0';
}

Text text_trim(Text text) {
  while (text.start < text.end) {
    if (is_blank(*text.start)) {
      text.start++;
    } else if (text_length(text) >= 2 && is_no_break_space(text.start)) {
      text.start += 2;
    } else {
      break;
    }
  }
  while (text.start < text.end) {
    if (is_blank(text.end[-1])) {
      text.end--;
    } else if (text_length(text) >= 2 && is_no_break_space(text.end - 2)) {
      text.end -= 2;
    } else {
      break;
    }
  }
  return text;
}

bool text_is(Text text, const char *word) {
  return text_length(text) == strlen(word) && strncasecmp(text.start, word, strlen(word)) == 0;
}

// Looks a short way at a time, since a file may lack either byte altogether.
static const char *line_end(Text text) {
  enum { STRETCH = 256 };
  for (; text.start < text.end; text.start += STRETCH) {
    size_t length = text_length(text) < STRETCH ? text_length(text) : STRETCH;
    const char *feed = memchr(text.start, '\n', length);
    const char *carriage = memchr(text.start, '\r', feed ? (size_t)(feed - text.start) : length);
    if (carriage || feed) {
      return carriage ? carriage : feed;
    }
    if (length < STRETCH) {
      break;
    }
  }
  return text.end;
}

bool lines_take(Lines *lines, Text *line) {
  Text *rest = &lines->rest;
  if (rest->start == rest->end) {
    return false;
  }
  const char *end = line_end(*rest);
  *line = (Text){rest->start, end};
  rest->start = end;
  if (end < rest->end) {
    rest->start += begins_with(*rest, "\r\n") ? 2 : 1;
  }
  lines->number++;
  return true;
}

Excerpt text_excerpt(Text text) {
  Excerpt excerpt = {0};
  size_t room = sizeof excerpt.text - sizeof "...";
  for (size_t i = 0; i < text_length(text) && i < room; i++) {
    char byte = text.start[i];
    excerpt.text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '?');
  }
  if (text_length(text) > room) {
    memcpy(excerpt.text + room, "...", sizeof "...");
  }
  return excerpt;
}

static bool decode_utf16(Text *text, char **storage, Error *error) {
  size_t unread = text_length(*text);
  size_t room = unread / 2 * 3;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "this system cannot read UTF-16; save it as UTF-8");
  }
  char *from = (char *)text->start;
  char *to = *storage = malloc(room + 1);
  bool decoded = to && iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
  iconv_close(converter);
  if (!decoded) {
    return to ? FAIL(error, ERROR_INVALID, "", "the text begins as UTF-16, but is damaged")
              : FAIL_NO_MEMORY(error);
  }
  *text = (Text){*storage, to};
  return true;
}

bool text_decode(Text *text, char **storage, Error *error) {
  *storage = NULL;
  if (begins_with(*text, "\xff\xfe") || begins_with(*text, "\xfe\xff")) {
    return decode_utf16(text, storage, error);
  }
  if (begins_with(*text, "\xef\xbb\xbf")) {
    text->start += 3;
  }
  return true;
}

// Leaves room for a NUL. What it has put in `*bytes` is the caller's to free, even on failure.
static bool read_stream(FILE *stream, size_t limit, char **bytes, size_t *length, Error *error) {
  struct stat status;
  bool sized = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
  size_t expected = sized ? (size_t)status.st_size : 0;
  for (size_t capacity = expected + 1; expected <= limit; capacity *= 2) {
    capacity = capacity > limit ? limit + 1 : capacity;
    char *grown = realloc(*bytes, capacity);
    if (!grown) {
      return FAIL_NO_MEMORY(error);
    }
    *bytes = grown;
    *length += fread(grown + *length, 1, capacity - *length, stream);
    expected = *length;
    if (*length < capacity) {
      return !ferror(stream) || FAIL(error, ERROR_STORAGE, "", "%s", strerror(errno));
    }
  }
  return FAIL(error, ERROR_LIMIT, "", "larger than the limit of %zu bytes", limit);
}

static bool decode_in_place(char **bytes, size_t *length, Error *error) {
  Text text = {*bytes, *bytes + *length};
  char *storage = NULL;
  bool decoded = text_decode(&text, &storage, error);
  if (storage) {
    free(*bytes);
    *bytes = storage;
  }
  if (decoded) {
    *length = text_length(text);
    memmove(*bytes, text.start, *length);
    (*bytes)[*length] = '\0';
  }
  return decoded;
}

char *file_read_whole(const char *path, size_t limit, size_t *length, Error *error) {
  bool piped = strcmp(path, "-") == 0;
  FILE *stream = piped ? stdin : fopen(path, "rbe");
  if (!stream) {
    error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_STORAGE, "", "%s: %s", path,
              strerror(errno));
    return NULL;
  }
  char *bytes = NULL;
  size_t size = 0;
  if (!read_stream(stream, limit, &bytes, &size, error) || !decode_in_place(&bytes, &size, error)) {
    error_set(error, error->kind, "", "%s: %s", path, error->message);
    free(bytes);
    bytes = NULL;
  } else if (length) {
    *length = size;
  }
  if (!piped) {
    fclose(stream);
  }
  return bytes;
}
