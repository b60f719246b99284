#include "cli/config_file.h"

#include "maps/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_MAX = 1 << 20 };

typedef struct {
  Lines lines;
  ConfigVisitor *visit;
  Error *error;
  bool failed;
} Reading;

// Left to itself, inih would split a long line in two, and join an indented one to the last.
static char *take_line(char *buffer, int size, void *context) {
  Reading *reading = context;
  Text line;
  if (reading->failed || !lines_take(&reading->lines, &line)) {
    return NULL;
  }
  line = text_trim(line);
  for (const char *at = line.start; at < line.end; at++) {
    if ((*at == '#' || *at == ';') && (at == line.start || isblank(at[-1]))) {
      line.end = at;
    }
  }
  if (snprintf(buffer, (size_t)size, "%.*s", (int)text_length(line), line.start) >= size) {
    error_set(reading->error, ERROR_LIMIT, "", "a line may have at most %d characters", size - 1);
    reading->failed = true;
    return NULL;
  }
  return buffer;
}

static void copy_bare(char bare[INI_MAX_LINE], const char *text) {
  Text trimmed = text_trim((Text){text, text + strlen(text)});
  int length = (int)text_length(trimmed);
  bool quoted = length >= 2 && strchr("\"'", *trimmed.start) && trimmed.end[-1] == *trimmed.start;
  snprintf(bare, INI_MAX_LINE, "%.*s", length - 2 * quoted, trimmed.start + quoted);
}

static int take_setting(void *context, const char *section, const char *name, const char *value) {
  Reading *reading = context;
  char key[INI_MAX_LINE];
  char bare[INI_MAX_LINE];
  copy_bare(key, name);
  copy_bare(bare, value);
  for (char *letter = key; *letter; letter++) {
    *letter = (char)(*letter == '_' ? '-' : tolower(*letter));
  }
  reading->failed = *section && strcasecmp(section, "hebbd") != 0
                        ? !FAIL(reading->error, ERROR_INVALID, "",
                                "this is under [%s], and the only section is [hebbd]", section)
                        : !reading->visit(key, bare, reading->error);
  return true;
}

bool config_file_read(const char *path, ConfigVisitor *visit, Error *error) {
  size_t length = 0;
  char *text = file_read_whole(path, FILE_MAX, &length, error);
  if (!text) {
    return false;
  }
  Reading reading = {{.rest = {text, text + length}}, visit, error};
  int unreadable_line = ini_parse_stream(take_line, &reading, take_setting, &reading);
  free(text);
  if (unreadable_line) {
    return FAIL(error, ERROR_INVALID, "", "%.200s: line %d: expected KEY = VALUE", path,
                unreadable_line);
  }
  return !reading.failed || FAIL(error, error->kind, "", "%.150s: line %zu: %.200s", path,
                                 reading.lines.number, error->message);
}
