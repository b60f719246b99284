// Tells a map's format from its content alone, since a file sent to the daemon has no name.
#include "arena/arena.h"
#include "maps/formats.h"
#include "maze/maze.h"

#include <stdlib.h>
#include <string.h>

// '{' or '<' if one of the top lines begins with it. If anything stands above that line, the
// format's own parser names it as the fault.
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

static bool is_json(const MapSource *source) {
  return opening_bracket(source->content) == '{';
}

static bool is_xml(const MapSource *source) {
  return opening_bracket(source->content) == '<';
}

static bool is_binary(const MapSource *source) {
  return memchr(source->content.start, 0, text_length(source->content)) != NULL;
}

static bool draft_from_json_source(MapDraft *draft, const MapSource *source, Error *error) {
  return draft_from_json_text(draft, source->content, error);
}

static bool refuse_binary(MapDraft *draft, const MapSource *source, Error *error) {
  (void)draft;
  (void)source;
  return FAIL(error, ERROR_INVALID, "",
              "this is not text, nor a PNG, PGM or PBM picture; save a picture as PNG, a "
              "spreadsheet as CSV, and text as UTF-8");
}

// The first row that matches is the format.
static const struct Format {
  bool (*matches)(const MapSource *source); // NULL matches anything
  bool (*read)(MapDraft *draft, const MapSource *source, Error *error);
  const World *world; // NULL if the file itself says
  bool takes_picture, takes_columns;
} formats[] = {
    {is_picture, draft_from_picture, &maze_world},
    {is_binary, refuse_binary},
    {is_ros, draft_from_ros, &maze_world, .takes_picture = true}, // YAML may look like JSON
    {is_xml, draft_from_raahn_xml, &maze_world},
    {is_json, draft_from_json_source},
    {is_micromouse, draft_from_micromouse, &maze_world},
    {is_readings, draft_from_readings, &arena_world, .takes_columns = true},
    {NULL, draft_from_novelty, &maze_world},
};

static bool draft_from_source(MapDraft *draft, const MapSource *source, Error *error) {
  if (text_length(text_trim(source->content)) == 0) {
    return FAIL(error, ERROR_INVALID, "", "the map is empty");
  }
  const struct Format *format = formats;
  while (format->matches && !format->matches(source)) {
    format++;
  }
  if (source->picture.start && !format->takes_picture) {
    return FAIL(error, ERROR_INVALID, "picture",
                "a separate picture is only for the YAML of a ROS map, and this map is not one");
  }
  if (cJSON_GetArraySize(source->columns) > 0 && !format->takes_columns) {
    return FAIL(error, ERROR_INVALID, "columns",
                "columns can be named only for a table of readings, and this map is not one");
  }
  if (format->world && !draft_start(draft, format->world, error)) {
    return false;
  }
  return format->read(draft, source, error);
}

Map *map_read(const MapSource *source, Error *error) {
  if (text_length(source->content) > MAP_TEXT_MAX) {
    error_set(error, ERROR_LIMIT, "", "the map is larger than the limit of %d bytes", MAP_TEXT_MAX);
    return NULL;
  }
  MapSource decoded = *source;
  char *storage = NULL;
  MapDraft draft = {0};
  bool read =
      text_decode(&decoded.content, &storage, error) && draft_from_source(&draft, &decoded, error);
  free(storage);
  return draft_finish(&draft, read, error);
}

Map *map_read_text(const char *text, size_t length, Error *error) {
  return map_read(&(MapSource){.content = {text, text + length}}, error);
}

Map *map_read_file(const char *path, const cJSON *columns, Error *error) {
  size_t length = 0;
  char *bytes = file_read_whole(path, MAP_TEXT_MAX, &length, error);
  if (!bytes) {
    return NULL;
  }
  MapSource source = {.content = {bytes, bytes + length}, .columns = columns, .path = path};
  Map *map = map_read(&source, error);
  if (!map) {
    error_set(error, error->kind, error->field, "%s: %s", path, error->message);
  }
  free(bytes);
  return map;
}
