// The maps of ROS's map_server: a YAML file that names a picture, and gives its scale and place.
#include "maps/formats.h"
#include "maps/numerals.h"
#include "maps/pictures/occupancy.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yaml.h>

enum {
  YAML_SIZE_MAX = 16 << 10, // libyaml's time grows with the square of a file's nesting
  SAVED_UNKNOWN = 3 * 205,  // the shade in which map_saver draws unknown space
};

#define ROBOT_RADIUS_MAX 0.1 // metres: about that of a TurtleBot3 Burger
#define RESOLUTION_MIN 0.0001
#define RESOLUTION_MAX 100.0
#define NAV2_SAVED_FREE_THRESHOLD 0.25

typedef enum { IMAGE, RESOLUTION, ORIGIN, NEGATE, OCCUPIED_THRESH, FREE_THRESH, MODE, KEYS } Key;

static const char *const key_names[KEYS] = {
    "image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh", "mode",
};

typedef struct {
  yaml_document_t document;
  const yaml_node_t *values[KEYS];
  Numerals numerals;
} Yaml;

// KEYS if the name is none of ours.
static Key key_named(Text name) {
  Key key = 0;
  while (key < KEYS && !text_is(name, key_names[key])) {
    key++;
  }
  return key;
}

static bool is_one_of(char byte, const char *bytes) {
  return byte != '\0' && strchr(bytes, byte);
}

static Text without_quotes(Text text) {
  text = text_trim(text);
  if (text_length(text) >= 2 && is_one_of(*text.start, "\"'") && text.end[-1] == *text.start) {
    return (Text){text.start + 1, text.end - 1};
  }
  return text;
}

// A key begins a line, or follows a comma if the whole file is in braces. The notes above a table
// of readings may well give its resolution and origin, so two keys are enough only with `image`
// among them.
bool is_ros(const MapSource *source) {
  Text text = text_trim(source->content);
  if (text_length(text) > YAML_SIZE_MAX) {
    text.end = text.start + YAML_SIZE_MAX;
  }
  const char *separators = text_length(text) > 0 && *text.start == '{' ? "\r\n{," : "\r\n";
  int evidence = 0;
  const char *name = text.start;
  for (const char *at = text.start; at < text.end; at++) {
    if (is_one_of(*at, separators)) {
      name = at + 1;
    } else if (*at == ':') {
      Key key = key_named(without_quotes((Text){name, at}));
      if (key != KEYS) {
        evidence += key == IMAGE ? 2 : 1;
      }
    }
  }
  return evidence >= 3;
}

static size_t line_of(const yaml_node_t *node) {
  return node->start_mark.line + 1;
}

// Empty for a list or a mapping.
static Text scalar_of(const yaml_node_t *node) {
  if (node->type != YAML_SCALAR_NODE) {
    return text_of("");
  }
  const char *value = (const char *)node->data.scalar.value;
  return (Text){value, value + node->data.scalar.length};
}

static bool parse(Yaml *yaml, Text text, Error *error) {
  if (text_length(text) > YAML_SIZE_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "the YAML is larger than the limit of %d bytes",
                YAML_SIZE_MAX);
  }
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser)) {
    return FAIL_NO_MEMORY(error);
  }
  yaml_parser_set_input_string(&parser, (const unsigned char *)text.start, text_length(text));
  bool parsed = yaml_parser_load(&parser, &yaml->document);
  if (!parsed && parser.error == YAML_READER_ERROR) {
    error_set(error, ERROR_INVALID, "", "bad YAML: %s; save it as UTF-8", parser.problem);
  } else if (!parsed) {
    error_set(error, ERROR_INVALID, "", "line %zu: bad YAML: %s", parser.problem_mark.line + 1,
              parser.problem ? parser.problem : "out of memory");
  }
  yaml_parser_delete(&parser);
  return parsed;
}

// As in ROS, other keys are passed over and only `mode` is optional, so a mistyped key is noticed.
static bool find_values(Yaml *yaml, Error *error) {
  const yaml_node_t *root = yaml_document_get_root_node(&yaml->document);
  if (!root || root->type != YAML_MAPPING_NODE) {
    return FAIL(
        error, ERROR_INVALID, "",
        "the YAML of a ROS map must have a line for each key, with a space after the colon");
  }
  for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
       pair < root->data.mapping.pairs.top; pair++) {
    const yaml_node_t *name = yaml_document_get_node(&yaml->document, pair->key);
    Key key = key_named(scalar_of(name));
    if (key == KEYS) {
      continue;
    }
    if (yaml->values[key]) {
      return FAIL(error, ERROR_INVALID, "", "line %zu: %s is given twice", line_of(name),
                  key_names[key]);
    }
    yaml->values[key] = yaml_document_get_node(&yaml->document, pair->value);
  }
  for (Key key = 0; key < MODE; key++) {
    if (!yaml->values[key]) {
      return FAIL(error, ERROR_INVALID, "", "the YAML of a ROS map needs the key %s",
                  key_names[key]);
    }
  }
  return true;
}

static bool read_number(Yaml *yaml, Key key, double low, double high, double *value, Error *error) {
  const yaml_node_t *node = yaml->values[key];
  if (!numerals_read(&yaml->numerals, scalar_of(node), line_of(node), key_names[key], value,
                     error)) {
    return false;
  }
  if (*value < low || *value > high) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: %s must be from %g to %g, not %g",
                line_of(node), key_names[key], low, high, *value);
  }
  return true;
}

static bool read_placement(Yaml *yaml, Placement *placement, Error *error) {
  const yaml_node_t *origin = yaml->values[ORIGIN];
  if (origin->type != YAML_SEQUENCE_NODE ||
      origin->data.sequence.items.top - origin->data.sequence.items.start != 3) {
    return FAIL(
        error, ERROR_INVALID, "",
        "line %zu: origin must be a list of three numbers, [x, y, yaw], with decimal points",
        line_of(origin));
  }
  double *const parts[] = {&placement->x, &placement->y, &placement->yaw};
  for (int i = 0; i < 3; i++) {
    const yaml_node_t *node =
        yaml_document_get_node(&yaml->document, origin->data.sequence.items.start[i]);
    if (!numerals_read(&yaml->numerals, scalar_of(node), line_of(node), "each part of origin",
                       parts[i], error)) {
      return false;
    }
  }
  return read_number(yaml, RESOLUTION, RESOLUTION_MIN, RESOLUTION_MAX, &placement->resolution,
                     error);
}

static bool refuse_word(const Yaml *yaml, Key key, const char *choices, Error *error) {
  return FAIL(error, ERROR_INVALID, "", "line %zu: %s must be %s, not \"%s\"",
              line_of(yaml->values[key]), key_names[key], choices,
              text_excerpt(scalar_of(yaml->values[key])).text);
}

// Whatever ROS would not call free is solid: what is occupied, partly occupied or unknown.
static bool read_rule(Yaml *yaml, ShadeRule *rule, Error *error) {
  Text negate = scalar_of(yaml->values[NEGATE]);
  bool is_negated = text_is(negate, "1") || text_is(negate, "true") || text_is(negate, "yes");
  if (!is_negated && !text_is(negate, "0") && !text_is(negate, "false") && !text_is(negate, "no")) {
    return refuse_word(yaml, NEGATE, "0 or 1", error);
  }
  bool is_raw = false;
  bool is_trinary = true;
  if (yaml->values[MODE]) {
    Text mode = scalar_of(yaml->values[MODE]);
    is_raw = text_is(mode, "raw");
    is_trinary = text_is(mode, "trinary");
    if (!is_raw && !is_trinary && !text_is(mode, "scale")) {
      return refuse_word(yaml, MODE, "trinary, scale or raw", error);
    }
  }
  double free_below = 0;
  double occupied_above = 0;
  if (!read_number(yaml, FREE_THRESH, 0, 1, &free_below, error) ||
      !read_number(yaml, OCCUPIED_THRESH, 0, 1, &occupied_above, error)) {
    return false;
  }
  for (int shade = 0; shade <= WHITE; shade++) {
    double value = (is_negated ? WHITE - shade : shade) / 3.0;
    double occupancy = is_raw ? value / 100 : (255 - value) / 255;
    rule->is_free[shade] = occupancy < free_below && occupancy <= occupied_above;
  }
  // Nav2's map_saver writes a threshold by which its own unknown pixels would be free.
  if (is_trinary && free_below == NAV2_SAVED_FREE_THRESHOLD) {
    rule->is_free[SAVED_UNKNOWN] = false;
  }
  return true;
}

// The name is relative to the YAML's folder. map_saver often writes an absolute path, which is
// wrong once the map has been copied, so the last part of the name is tried in that folder too.
static char *read_picture_file(const char *yaml_path, const char *name, size_t *length,
                               Error *error) {
  const char *slash = strrchr(yaml_path, '/');
  int folder_length = slash ? (int)(slash - yaml_path) : 1;
  const char *folder = slash ? yaml_path : ".";
  const char *file = name;
  for (const char *at = name; *at; at++) {
    if (*at == '/' || *at == '\\') {
      file = at + 1;
    }
  }
  char path[PATH_MAX + YAML_SIZE_MAX];
  if (*name == '/') {
    snprintf(path, sizeof path, "%s", name);
  } else {
    snprintf(path, sizeof path, "%.*s/%s", folder_length, folder, name);
  }
  if (access(path, F_OK) != 0) {
    snprintf(path, sizeof path, "%.*s/%s", folder_length, folder, file);
  }
  return file_read_whole(path, MAP_TEXT_MAX, length, error);
}

static bool read_map(MapDraft *draft, Yaml *yaml, const MapSource *source, Error *error) {
  Placement placement;
  ShadeRule rule = {.is_on_paper = false};
  if (!find_values(yaml, error) || !read_placement(yaml, &placement, error) ||
      !read_rule(yaml, &rule, error) || !numerals_agree(&yaml->numerals, error)) {
    return false;
  }
  Text name = scalar_of(yaml->values[IMAGE]);
  if (text_length(name) == 0) {
    return refuse_word(yaml, IMAGE, "the name of a picture", error);
  }
  Text picture = source->picture;
  char *bytes = NULL;
  if (!picture.start) {
    if (!source->path) {
      return FAIL(error, ERROR_INVALID, "picture",
                  "this ROS map needs its picture, \"%s\"; give the two together",
                  text_excerpt(name).text);
    }
    size_t length = 0;
    bytes = read_picture_file(source->path, name.start, &length, error);
    if (!bytes) {
      return false;
    }
    picture = (Text){bytes, bytes + length};
  }
  bool built =
      draft_from_occupancy_picture(draft, picture, &rule, &placement, ROBOT_RADIUS_MAX, error);
  free(bytes);
  return built;
}

bool draft_from_ros(MapDraft *draft, const MapSource *source, Error *error) {
  Yaml yaml = {0};
  if (!parse(&yaml, source->content, error)) {
    return false;
  }
  bool read = read_map(draft, &yaml, source, error);
  yaml_document_delete(&yaml.document);
  return read;
}
