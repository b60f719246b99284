// hebbd's own JSON. The schema that users get does the checking.
#include "codec/fault.h"
#include "maps/formats.h"
#include "json/reader.h"
#include "json/schema.h"
#include "json/suggestion.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

// The schema of a kind's maps, or with NULL of {"builtin": NAME}. Each is compiled at its first
// use, and kept.
static const JsonSchema *schema_of(const MapKind *kind) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static cJSON *document;
  static const JsonSchema *of_kinds[MAP_KINDS_MAX];
  static const JsonSchema *of_procedural;

  const JsonSchema **cached = kind ? &of_kinds[kind - map_kinds] : &of_procedural;
  pthread_mutex_lock(&lock);
  if (!document) {
    document = json_parse(map_schema_json, strlen(map_schema_json), &(JsonFault){0});
  }
  if (document && !*cached) {
    const char *name = kind ? kind->world->name : "builtin";
    const cJSON *definition = json_member(json_member(document, "$defs"), name);
    assert(definition);
    *cached = json_schema_compile(document, definition);
  }
  const JsonSchema *schema = *cached;
  pthread_mutex_unlock(&lock);
  return schema;
}

static bool has_own_member(const cJSON *object, const MapType *type) {
  for (const char *const *member = type->own_members; *member; member++) {
    if (json_member(object, *member)) {
      return true;
    }
  }
  return false;
}

// NULL for a procedural map. Choosing first lets a fault be named within one kind, where the
// schema's anyOf could only say that none fits. What resembles no kind is checked as the first.
static const MapKind *kind_of(const cJSON *object) {
  if (!cJSON_IsObject(object)) {
    return map_kinds;
  }
  for (const MapKind *kind = map_kinds; kind->world; kind++) {
    if (kind->type && has_own_member(object, kind->type)) {
      return kind;
    }
  }
  return json_member(object, "builtin") ? NULL : map_kinds;
}

bool draft_from_procedural(MapDraft *draft, const char *name, Error *error) {
  Suggestion suggestion = {.typed = name};
  for (const MapKind *kind = map_kinds; kind->world; kind++) {
    if (strcmp(kind->procedural_name, name) == 0) {
      draft->kind = kind;
      return true;
    }
    suggestion_offer(&suggestion, kind->procedural_name);
  }
  return FAIL(error, ERROR_INVALID, "",
              "builtin must be the name of a generated map, not \"%.80s\"%s", name,
              suggestion_text(&suggestion));
}

static bool read_members(MapDraft *draft, const MapKind *kind, const cJSON *object, Error *error) {
  if (!kind) {
    return draft_from_procedural(draft, json_text(object, "builtin"), error);
  }
  return draft_start(draft, kind->world, error) &&
         kind->type->read_members(draft->data, object, error);
}

static bool draft_from_json(MapDraft *draft, const cJSON *object, const char *field, Error *error) {
  const MapKind *kind = kind_of(object);
  const JsonSchema *schema = schema_of(kind);
  if (!schema) {
    return FAIL_NO_MEMORY(error);
  }
  JsonFault fault;
  if (!json_schema_check(schema, object, field, &fault)) {
    return error_from_fault(error, &fault);
  }
  if (!read_members(draft, kind, object, error)) {
    return FAIL(error, error->kind, field, "%s", error->message);
  }
  const cJSON *params = json_member(object, "params");
  if (!params) {
    return true;
  }
  draft->params = cJSON_Duplicate(params, true);
  return draft->params || FAIL_NO_MEMORY(error);
}

bool draft_from_json_text(MapDraft *draft, Text text, Error *error) {
  JsonFault fault;
  cJSON *object = json_parse(text.start, text_length(text), &fault);
  if (!object) {
    return error_from_fault(error, &fault);
  }
  bool read = draft_from_json(draft, object, "", error);
  cJSON_Delete(object);
  return read;
}

Map *map_read_json(const cJSON *object, const char *field, Error *error) {
  MapDraft draft = {0};
  bool read = draft_from_json(&draft, object, field ? field : "", error);
  return draft_finish(&draft, read, error);
}
