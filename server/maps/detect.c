// Tells a map's format from its text alone, since a file sent to the daemon has no name.
#include "maps/formats.h"

#include <stdlib.h>
#include <string.h>

// '{' or '<' if one of the top lines begins with it. What stands above is for that format's parser
// to name.
static char opening_bracket(Text text) {
  Lines lines = {.rest = text_trim(text)};
  for (Text line; lines.number < 10 && lines_take(&lines, &line);) {
    line = text_trim(line);
    if (text_length(line) > 0 && (*line.start == '{' || *line.start == '<')) {
      return *line.start;
    }
  }
  return 0;
}

static bool draft_from_text(MapDraft *draft, Text text, Error *error) {
  if (text_length(text_trim(text)) == 0) {
    return FAIL(error, ERROR_INVALID, "", "the map is empty");
  }
  if (memchr(text.start, 0, text_length(text))) {
    return FAIL(error, ERROR_INVALID, "",
                "this is not text; save it as UTF-8, and a spreadsheet as CSV");
  }
  char bracket = opening_bracket(text);
  if (bracket == '<') {
    return draft_from_raahn_xml(draft, text, error);
  }
  if (bracket == '{') {
    return draft_from_json_text(draft, text, error);
  }
  return has_readings_header(text) ? draft_from_readings(draft, text, error)
                                   : draft_from_novelty(draft, text, error);
}

Map *map_read_text(const char *text, size_t length, Error *error) {
  if (length > MAP_TEXT_MAX) {
    error_set(error, ERROR_LIMIT, "", "the map is larger than the limit of %d bytes", MAP_TEXT_MAX);
    return NULL;
  }
  MapDraft draft = {0};
  Text whole = {text, text + length};
  char *storage = NULL;
  bool read = text_decode(&whole, &storage, error) && draft_from_text(&draft, whole, error);
  free(storage);
  return draft_finish(&draft, read, error);
}

Map *map_read_file(const char *path, Error *error) {
  size_t length = 0;
  char *text = file_read_whole(path, MAP_TEXT_MAX, &length, error);
  Map *map = text ? map_read_text(text, length, error) : NULL;
  if (text && !map) {
    error_set(error, error->kind, error->field, "%s: %s", path, error->message);
  }
  free(text);
  return map;
}
