#include "rpc/catalog.h"

#include "json/reader.h"

#include <stdlib.h>
#include <string.h>

static const char *const own_kinds[] = {"parse_error",    "invalid_request", "method_not_found",
                                        "invalid_params", "limit",           "unauthorized",
                                        "internal_error"};

static const cJSON *error_code(const Catalog *catalog, const char *kind) {
  const cJSON *code = json_member(json_member(catalog->errors, kind), "code");
  return cJSON_IsNumber(code) ? code : NULL;
}

static bool add_param(cJSON *properties, cJSON *required, const cJSON *descriptor) {
  const char *name = json_text(descriptor, "name");
  const cJSON *schema = json_member(descriptor, "schema");
  if (!name || !schema || json_member(properties, name)) {
    return false;
  }
  if (!cJSON_AddItemReferenceToObject(properties, name, (cJSON *)schema)) {
    return false;
  }
  bool is_required = cJSON_IsTrue(json_member(descriptor, "required"));
  return !is_required || cJSON_AddItemToArray(required, cJSON_CreateString(name));
}

static bool load_method(Method *method, const cJSON *document, const cJSON *source) {
  method->name = json_text(source, "name");
  method->params_source = cJSON_CreateObject();
  cJSON *properties = cJSON_AddObjectToObject(method->params_source, "properties");
  cJSON *required = cJSON_AddArrayToObject(method->params_source, "required");
  if (!method->name || !properties || !required ||
      !cJSON_AddFalseToObject(method->params_source, "additionalProperties")) {
    return false;
  }
  const cJSON *descriptors = json_member(source, "params");
  const cJSON *descriptor;
  cJSON_ArrayForEach (descriptor, descriptors) {
    if (!add_param(properties, required, json_schema_follow(document, descriptor))) {
      return false;
    }
  }
  method->params = json_schema_compile(document, method->params_source);
  return method->params;
}

static int compare_methods(const void *a, const void *b) {
  return strcmp(((const Method *)a)->name, ((const Method *)b)->name);
}

bool catalog_load(Catalog *catalog, const char *openrpc, size_t length) {
  JsonFault fault;
  *catalog = (Catalog){.document = json_parse(openrpc, length, &fault)};
  catalog->errors = json_member(json_member(catalog->document, "components"), "errors");
  for (size_t i = 0; i < sizeof own_kinds / sizeof *own_kinds; i++) {
    if (!error_code(catalog, own_kinds[i])) {
      return false;
    }
  }
  const cJSON *sources = json_member(catalog->document, "methods");
  catalog->methods = calloc((size_t)cJSON_GetArraySize(sources) + 1, sizeof(Method));
  if (!catalog->methods) {
    return false;
  }
  const cJSON *source;
  cJSON_ArrayForEach (source, sources) {
    if (!load_method(&catalog->methods[catalog->count++], catalog->document, source)) {
      return false;
    }
  }
  qsort(catalog->methods, catalog->count, sizeof(Method), compare_methods);
  return true;
}

void catalog_free(Catalog *catalog) {
  for (size_t i = 0; i < catalog->count; i++) {
    json_schema_free(catalog->methods[i].params);
    cJSON_Delete(catalog->methods[i].params_source);
  }
  free(catalog->methods);
  cJSON_Delete(catalog->document);
}

Method *catalog_find(const Catalog *catalog, const char *name) {
  return bsearch(&(Method){.name = name}, catalog->methods, catalog->count, sizeof(Method),
                 compare_methods);
}

void catalog_write_error(const Catalog *catalog, JsonWriter *writer, const char *kind,
                         const char *field, const char *message, const char *details) {
  kind = error_code(catalog, kind) ? kind : "internal_error";
  json_open_object(writer);
  json_tree(json_at(writer, "code"), error_code(catalog, kind));
  json_string(json_at(writer, "message"), message);
  json_open_object(json_at(writer, "data"));
  json_string(json_at(writer, "kind"), kind);
  if (field && *field) {
    json_string(json_at(writer, "field"), field);
  }
  if (details) {
    json_raw(writer, details, strlen(details));
  }
  json_close_object(writer);
  json_close_object(writer);
}
