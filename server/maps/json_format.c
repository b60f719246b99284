// hebbd's own JSON. The schema that users get does the checking.
#include "arena/arena.h"
#include "codec/fault.h"
#include "maps/formats.h"
#include "maze/maze.h"
#include "json/reader.h"
#include "json/schema.h"

#include <pthread.h>
#include <string.h>

typedef enum { SHAPE_MAZE, SHAPE_ARENA, SHAPE_BUILTIN, SHAPE_COUNT } Shape;

// Compiled at the first use of each, and kept.
static const JsonSchema *schema_of(Shape shape) {
  static const char *const names[SHAPE_COUNT] = {"maze", "arena", "builtin"};
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static cJSON *document;
  static JsonSchema *schemas[SHAPE_COUNT];

  pthread_mutex_lock(&lock);
  if (!document) {
    document = json_parse(map_schema_json, strlen(map_schema_json), &(JsonFault){0});
  }
  if (document && !schemas[shape]) {
    const cJSON *definition = json_member(json_member(document, "$defs"), names[shape]);
    schemas[shape] = json_schema_compile(document, definition);
  }
  const JsonSchema *schema = schemas[shape];
  pthread_mutex_unlock(&lock);
  return schema;
}

// Choosing first lets a fault be named within one shape, where anyOf could only say "none fits".
static Shape shape_of(const cJSON *object) {
  if (!cJSON_IsObject(object) || json_member(object, "walls")) {
    return SHAPE_MAZE;
  }
  if (json_member(object, "builtin")) {
    return SHAPE_BUILTIN;
  }
  return json_member(object, "light") || json_member(object, "sound") ? SHAPE_ARENA : SHAPE_MAZE;
}

static bool read_members(MapDraft *draft, Shape shape, const cJSON *object, Error *error) {
  if (shape == SHAPE_BUILTIN) {
    return draft_from_builtin(draft, json_member(object, "builtin")->valuestring, error);
  }
  draft->world = shape == SHAPE_MAZE ? &maze_world : &arena_world;
  return shape == SHAPE_MAZE ? maze_read_members(&draft->maze, object, error)
                             : arena_read_members(&draft->arena, object, error);
}

bool draft_from_json(MapDraft *draft, const cJSON *object, const char *field, Error *error) {
  Shape shape = shape_of(object);
  const JsonSchema *schema = schema_of(shape);
  if (!schema) {
    return FAIL_NO_MEMORY(error);
  }
  JsonFault fault;
  if (!json_schema_check(schema, object, field, &fault)) {
    return error_from_fault(error, &fault);
  }
  if (!read_members(draft, shape, object, error)) {
    return FAIL(error, error->kind, field, "%s", error->message);
  }
  const cJSON *params = json_member(object, "params");
  draft->params = params ? cJSON_Duplicate(params, true) : NULL;
  return draft->params || !params || FAIL_NO_MEMORY(error);
}

bool draft_from_json_text(MapDraft *draft, Text text, Error *error) {
  JsonFault fault;
  cJSON *object = json_parse(text.start, text_length(text), &fault);
  bool read = object ? draft_from_json(draft, object, "", error) : error_from_fault(error, &fault);
  cJSON_Delete(object);
  return read;
}

Map *map_read_json(const cJSON *object, const char *field, Error *error) {
  MapDraft draft = {0};
  return draft_finish(&draft, draft_from_json(&draft, object, field ? field : "", error), error);
}
