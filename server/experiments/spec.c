#include "experiments/spec.h"

#include "base/world.h"
#include "codec/fault.h"
#include "maps/maps.h"
#include "maps/text.h"
#include "sessions/recipe.h"
#include "json/reader.h"
#include "json/schema.h"
#include "json/suggestion.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

extern const char experiments_openrpc[];

// The build lists the files of specs/ as X(name, symbol).
#define DECLARE_SPEC(name, symbol) extern const char symbol[]; // NOLINT(bugprone-macro-parentheses)
#define SPEC_ROW(name, symbol) {name, symbol},
#include "builtin_specs.h"
BUILTIN_SPECS(DECLARE_SPEC)
static const struct { const char *name, *text; } builtins[] = {BUILTIN_SPECS(SPEC_ROW)};

const char *spec_builtin_name(size_t index) {
  return index < sizeof builtins / sizeof *builtins ? builtins[index].name : NULL;
}

const char *spec_builtin_text(const char *name, Error *error) {
  for (size_t i = 0; spec_builtin_name(i); i++) {
    if (strcmp(builtins[i].name, name) == 0) {
      return builtins[i].text;
    }
  }
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; spec_builtin_name(i); i++) {
    suggestion_offer(&suggestion, builtins[i].name);
  }
  error_set(error, ERROR_NOT_FOUND, "name", "there is no experiment \"%.200s\"%s", name,
            suggestion_text(&suggestion));
  return NULL;
}

cJSON *spec_builtin(const char *name, Error *error) {
  char plain[128];
  const char *text = plain;
  if (world_named(name, error)) {
    snprintf(plain, sizeof plain, "{\"name\":\"%s\",\"world\":\"%s\"}", name, name);
  } else {
    text = spec_builtin_text(name, error);
  }
  return text ? spec_parse(text, strlen(text), error) : NULL;
}

static cJSON *take_from_summary(cJSON *summary, Error *error) {
  double version = cJSON_GetNumberValue(json_member(summary, "simulation_version"));
  cJSON *spec = NULL;
  if (version == SIMULATION_VERSION) {
    spec = cJSON_DetachItemFromObjectCaseSensitive(summary, "spec");
  } else {
    error_set(error, ERROR_VERSION_MISMATCH, "simulation_version",
              "this summary is of simulation version %g, and this hebbd runs version %d; to run it "
              "anyway, copy its \"spec\" to a file",
              version, SIMULATION_VERSION);
  }
  cJSON_Delete(summary);
  return spec;
}

cJSON *spec_parse(const char *text, size_t length, Error *error) {
  JsonFault fault;
  cJSON *spec = json_parse(text, length, &fault);
  if (!spec) {
    error_from_fault(error, &fault);
    return NULL;
  }
  if (json_member(spec, "spec") && json_member(spec, "simulation_version")) {
    spec = take_from_summary(spec, error);
  }
  if (spec && !spec_check(spec, error)) {
    cJSON_Delete(spec);
    return NULL;
  }
  return spec;
}

cJSON *spec_read_file(const char *path, Error *error) {
  size_t length = 0;
  char *text = file_read_whole(path, 4 * (size_t)MAP_TEXT_MAX, &length, error);
  if (!text) {
    return NULL;
  }
  cJSON *spec = spec_parse(text, length, error);
  // A large summary has more values than a spec may, all of them after its spec.
  char *results =
      spec || error->kind != ERROR_LIMIT ? NULL : strstr(text, ",\n  \"conditions\": [");
  if (results) {
    *results = '}';
    spec = spec_parse(text, (size_t)(results + 1 - text), error);
  }
  free(text);
  if (!spec) {
    error_prefix(error, path);
  }
  return spec;
}

static const cJSON *document; // these two last as long as the process
static const JsonSchema *schema;

static void compile_schema(void) {
  document = cJSON_Parse(experiments_openrpc);
  const cJSON *schemas = json_member(json_member(document, "components"), "schemas");
  schema = schemas ? json_schema_compile(document, json_member(schemas, "ExperimentSpec")) : NULL;
}

bool spec_check(const cJSON *spec, Error *error) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, compile_schema);
  JsonFault fault = {true, "", "out of memory"};
  return (schema && json_schema_check(schema, spec, "", &fault)) || error_from_fault(error, &fault);
}

bool spec_replace(cJSON *spec, const char *key, cJSON *value, Error *error) {
  bool placed = json_member(spec, key) ? cJSON_ReplaceItemInObjectCaseSensitive(spec, key, value)
                                       : cJSON_AddItemToObject(spec, key, value);
  if (!placed) {
    cJSON_Delete(value);
  }
  return placed || FAIL_NO_MEMORY(error);
}

bool spec_set_parameter(cJSON *spec, const char *name, cJSON *value, Error *error) {
  if (strcmp(name, "controller") == 0) {
    return spec_replace(spec, "controllers", value, error);
  }
  if (strcmp(name, "schedule") == 0) {
    return spec_replace(spec, name, value, error);
  }
  if (is_scheduled_name(name) && !cJSON_IsArray(value)) {
    cJSON *list = cJSON_CreateArray();
    if (!cJSON_AddItemToArray(list, value)) {
      cJSON_Delete(list);
      cJSON_Delete(value);
      return FAIL_NO_MEMORY(error);
    }
    value = list;
  }
  const char *home = cJSON_IsArray(value) ? "axes" : "params";
  const char *other = cJSON_IsArray(value) ? "params" : "axes";
  cJSON_DeleteItemFromObjectCaseSensitive(cJSON_GetObjectItemCaseSensitive(spec, other), name);
  if (strcmp(name, "episodes") == 0) {
    cJSON_DeleteItemFromObjectCaseSensitive(spec, name);
  }
  cJSON *object = cJSON_GetObjectItemCaseSensitive(spec, home);
  return spec_replace(object ? object : cJSON_AddObjectToObject(spec, home), name, value, error);
}

void error_prefix(Error *error, const char *text) {
  Error cause = *error;
  error_set(error, cause.kind, cause.field, "%s: %s", text, cause.message);
  error->line = cause.line;
  error->column = cause.column;
}

bool error_within(Error *error, const char *place) {
  char text[sizeof error->field];
  snprintf(text, sizeof text, "in %s", place);
  error_prefix(error, text);
  snprintf(text, sizeof text, "%.30s%s%.60s", place, *error->field ? "." : "", error->field);
  memcpy(error->field, text, sizeof text);
  return false;
}
