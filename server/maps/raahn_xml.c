// The maps of Joshua Bowren's RAAHN simulator: a <Map> of one <Robot> and many an <Entity>.
#include "maps/formats.h"
#include "maps/numerals.h"

#include <expat.h>
#include <string.h>

enum { CHUNK_SIZE = 1 << 16, MARKUP_SIZE_MAX = 1 << 20 };

typedef enum { LEVEL_OUTSIDE, LEVEL_MAP, LEVEL_THING, LEVEL_VALUE } Level;
typedef enum { THING_ROBOT, THING_WALL, THING_POINT } Thing;
typedef enum { VALUE_X, VALUE_Y, VALUE_REL_X, VALUE_REL_Y, VALUE_ANGLE, VALUE_COUNT } Value;

static const char *const value_names[VALUE_COUNT] = {"X", "Y", "RelX", "RelY", "Angle"};

typedef struct {
  XML_Parser parser;
  MazeMap *maze;
  Error *error;
  bool failed, has_robot;
  size_t lines_above; // before the text that expat is given
  size_t reached;     // how many bytes expat is done with
  Level level;
  Numerals numerals;

  Thing thing;
  size_t thing_line;
  double values[VALUE_COUNT];
  bool given[VALUE_COUNT];

  Value value;
  char digits[256];
  size_t digit_count;
} Reader;

static size_t line_of(const Reader *reader) {
  return reader->lines_above + XML_GetCurrentLineNumber(reader->parser);
}

#define REFUSE(reader, line, format, ...)                                                          \
  FAIL((reader)->error, ERROR_INVALID, "", "line %zu: " format, line, __VA_ARGS__)

static bool open_entity(Reader *reader, const char **attributes) {
  while (*attributes && !text_is(text_of(*attributes), "Type")) {
    attributes += 2;
  }
  Text type = text_trim(text_of(*attributes ? attributes[1] : ""));
  reader->thing = text_is(type, "Wall") ? THING_WALL : THING_POINT;
  return text_is(type, "Wall") || text_is(type, "Point") ||
         REFUSE(reader, line_of(reader), "the Type of an <Entity> is Wall or Point, not \"%s\"",
                text_excerpt(type).text);
}

static bool open_thing(Reader *reader, Text name, const char **attributes) {
  reader->thing_line = line_of(reader);
  memset(reader->values, 0, sizeof reader->values);
  memset(reader->given, 0, sizeof reader->given);
  if (text_is(name, "Entity")) {
    return open_entity(reader, attributes);
  }
  if (!text_is(name, "Robot") || reader->has_robot) {
    return REFUSE(reader, line_of(reader),
                  "a <Map> holds one <Robot> and any number of <Entity>, but not this <%s>",
                  text_excerpt(name).text);
  }
  reader->thing = THING_ROBOT;
  reader->has_robot = true;
  return true;
}

static bool open_value(Reader *reader, Text name) {
  reader->digit_count = 0;
  for (Value value = 0; value < VALUE_COUNT; value++) {
    if (text_is(name, value_names[value])) {
      bool repeated = reader->given[value];
      reader->given[value] = true;
      reader->value = value;
      return !repeated ||
             REFUSE(reader, line_of(reader), "<%s> is given twice", value_names[value]);
    }
  }
  return REFUSE(reader, line_of(reader), "<%s> is none of <X>, <Y>, <RelX>, <RelY> and <Angle>",
                text_excerpt(name).text);
}

static bool open_element(Reader *reader, Text name, const char **attributes) {
  switch (reader->level++) {
  case LEVEL_OUTSIDE:
    return text_is(name, "Map") ||
           REFUSE(reader, line_of(reader), "this XML holds a <%s>, not a <Map>",
                  text_excerpt(name).text);
  case LEVEL_MAP:
    return open_thing(reader, name, attributes);
  case LEVEL_THING:
    return open_value(reader, name);
  default:
    return REFUSE(reader, line_of(reader), "<%s> must hold a number, not a <%s>",
                  value_names[reader->value], text_excerpt(name).text);
  }
}

static bool close_thing(Reader *reader) {
  static const char *const names[] = {"the robot", "this wall", "this point"};
  for (Value value = 0; value <= (reader->thing == THING_WALL ? VALUE_REL_Y : VALUE_Y); value++) {
    if (!reader->given[value]) {
      return REFUSE(reader, reader->thing_line, "%s has no <%s>", names[reader->thing],
                    value_names[value]);
    }
  }
  MazeMap *maze = reader->maze;
  double x = reader->values[VALUE_X];
  double y = reader->values[VALUE_Y];
  if (reader->thing == THING_WALL) {
    // That simulator does not turn a wall by its angle.
    double ends[] = {x, y, x + reader->values[VALUE_REL_X], y + reader->values[VALUE_REL_Y]};
    return maze_add_wall(maze, ends, reader->thing_line, reader->error);
  }
  if (reader->thing == THING_ROBOT) {
    maze->start = stored_pose(x, y, reader->values[VALUE_ANGLE] * (M_PI / 180));
    maze->start_line = reader->thing_line;
  } else if (!maze->has_lap_center) { // and it counts laps around the first point alone
    maze->has_lap_center = true;
    maze->lap_center = (Vector){stored_number(x), stored_number(y)};
  }
  return true;
}

static bool close_element(Reader *reader) {
  Level level = reader->level--;
  if (level == LEVEL_VALUE) {
    Text digits = text_trim((Text){reader->digits, reader->digits + reader->digit_count});
    return numerals_read(&reader->numerals, digits, line_of(reader), value_names[reader->value],
                         &reader->values[reader->value], reader->error);
  }
  return level != LEVEL_THING || close_thing(reader);
}

static bool add_text(Reader *reader, Text text) {
  if (reader->level != LEVEL_VALUE) {
    return text_length(text_trim(text)) == 0 ||
           REFUSE(reader, line_of(reader), "\"%s\" is text in a place where the map has no value",
                  text_excerpt(text_trim(text)).text);
  }
  if (text_length(text) > sizeof reader->digits - reader->digit_count) {
    return REFUSE(reader, line_of(reader), "<%s> is too long to be a number",
                  value_names[reader->value]);
  }
  memcpy(reader->digits + reader->digit_count, text.start, text_length(text));
  reader->digit_count += text_length(text);
  return true;
}

static void stop(Reader *reader) {
  reader->failed = true;
  XML_StopParser(reader->parser, XML_FALSE);
}

// Expat may call a handler once more after it is stopped.
static void on_start(void *data, const char *name, const char **attributes) {
  Reader *reader = data;
  if (!reader->failed && !open_element(reader, text_of(name), attributes)) {
    stop(reader);
  }
}

static void on_end(void *data, const char *name) {
  (void)name;
  Reader *reader = data;
  if (!reader->failed && !close_element(reader)) {
    stop(reader);
  }
}

static void on_text(void *data, const char *text, int length) {
  Reader *reader = data;
  if (!reader->failed && !add_text(reader, (Text){text, text + length})) {
    stop(reader);
  }
}

// Entities are declared in a DOCTYPE or in a file that it names, so none is ever expanded.
static void on_doctype(void *data, const char *name, const char *system, const char *public,
                       int has_declarations) {
  (void)name;
  Reader *reader = data;
  if (system || public || has_declarations) {
    (void)REFUSE(reader, line_of(reader), "%s", "a DOCTYPE that may declare entities is refused");
    stop(reader);
  }
}

// In chunks, so that expat neither copies the whole text nor unpacks a tag of millions of
// attributes.
static bool parse(Reader *reader, Text text) {
  for (size_t done = 0; done < text_length(text);) {
    size_t size = text_length(text) - done < CHUNK_SIZE ? text_length(text) - done : CHUNK_SIZE;
    bool last = done + size == text_length(text);
    if (XML_Parse(reader->parser, text.start + done, (int)size, last) != XML_STATUS_OK) {
      return !reader->failed && REFUSE(reader, line_of(reader), "bad XML: %s",
                                       XML_ErrorString(XML_GetErrorCode(reader->parser)));
    }
    done += size;
    XML_Index reached = XML_GetCurrentByteIndex(reader->parser);
    reader->reached = reached < 0 ? reader->reached : (size_t)reached;
    if (done - reader->reached > MARKUP_SIZE_MAX) {
      return FAIL(reader->error, ERROR_LIMIT, "",
                  "line %zu: a tag or comment is longer than the limit of %d bytes",
                  line_of(reader), MARKUP_SIZE_MAX);
    }
  }
  return true;
}

bool draft_from_raahn_xml(MapDraft *draft, const MapSource *source, Error *error) {
  Text text = source->content;
  // All that matters is ASCII, and the declared encoding is often wrong once a file has been
  // saved again or sent as JSON. In Latin-1 any byte will do.
  Reader reader = {.parser = XML_ParserCreate("ISO-8859-1"), .maze = draft->data, .error = error};
  if (!reader.parser) {
    return FAIL_NO_MEMORY(error);
  }
  XML_SetUserData(reader.parser, &reader);
  XML_SetElementHandler(reader.parser, on_start, on_end);
  XML_SetCharacterDataHandler(reader.parser, on_text);
  XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
  // Expat refuses blank lines above the declaration.
  Text content = text_trim(text);
  Lines above = {.rest = {text.start, content.start + 1}};
  for (Text line; lines_take(&above, &line);) {
    reader.lines_above = above.number - 1;
  }
  bool parsed = parse(&reader, content);
  XML_ParserFree(reader.parser);
  if (!parsed || !numerals_agree(&reader.numerals, error)) {
    return false;
  }
  if (!reader.has_robot) {
    return FAIL(error, ERROR_INVALID, "", "the <Map> has no <Robot> to give the start");
  }
  // That simulator's car meets walls as a point, and moves by 15 along x but 12 along y.
  return draft_set_params(
      draft, error,
      "{\"robot_radius\":1,\"robot_speed\":13.5,\"turn_rate\":2,\"ray_count\":11,"
      "\"ray_length\":350,\"on_contact\":\"stop\",\"eval_ticks\":10000}");
}
