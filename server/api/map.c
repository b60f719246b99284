// map.put, convert, get, list and delete.
#include "api/errand.h"
#include "api/methods.h"
#include "sessions/map_check.h"
#include "sessions/map_lookup.h"
#include "store/map_rows.h"
#include "worlds/worlds.h"

typedef struct {
  Errand errand;
  Map *map;
} MapErrand;

static void release_map(Errand *errand) {
  map_release(((MapErrand *)errand)->map);
}

static bool is_builtin(const char *name) {
  Error missing;
  Map *map = map_builtin(name, &missing);
  map_release(map);
  return map != NULL;
}

static void write_names(JsonWriter *result, const char *name, const char *world, bool builtin) {
  json_string(json_at(result, "name"), name);
  json_string(json_at(result, "world"), world);
  json_boolean(json_at(result, "builtin"), builtin);
}

static bool read_given(Errand *errand, Error *error) {
  const cJSON *given = json_member(errand->request.params, "map");
  const char *text = cJSON_GetStringValue(given);
  Map *map = text ? map_read_text(text, strlen(text), error) : map_read_json(given, "map", error);
  ((MapErrand *)errand)->map = map;
  return map && map_check(map, errand->request.api->sessions->models.simd, error);
}

static bool prepare_put(Errand *errand, Error *error) {
  const char *name = param_text(&errand->request, "name");
  if (is_builtin(name)) {
    return FAIL(error, ERROR_CONFLICT, "name", "\"%s\" is a built-in map; choose another name",
                name);
  }
  if (!read_given(errand, error)) {
    return false;
  }
  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  write_names(result, name, ((MapErrand *)errand)->map->world->name, false);
  json_close_object(result);
  return true;
}

static bool store_put(Errand *errand, Store *store, Error *error) {
  const Request *request = &errand->request;
  const Map *map = ((MapErrand *)errand)->map;
  const char *name = param_text(request, "name");
  bool existed = false;
  return (!param_flag(request, "replace") ||
          store_unname_map(store, request->user, name, &existed, error)) &&
         store_put_map(store, map->digest, map->world->name, map->json, error) &&
         store_name_map(store, request->user, name, map->digest, error);
}

static void put_map(const Request *request) {
  static const ErrandKind kind = {sizeof(MapErrand), prepare_put, store_put, NULL, release_map};
  errand_start(request, &kind);
}

static bool convert(Errand *errand, Error *error) {
  if (!read_given(errand, error)) {
    return false;
  }
  const Map *map = ((MapErrand *)errand)->map;
  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  json_string(json_at(result, "world"), map->world->name);
  json_raw(json_at(result, "map"), map->json, map->json_length);
  json_close_object(result);
  return true;
}

static void convert_map(const Request *request) {
  static const ErrandKind kind = {sizeof(MapErrand), convert, .clear = release_map};
  errand_start(request, &kind);
}

static bool find(Errand *errand, Error *error) {
  const char *name = param_text(&errand->request, "name");
  Map *map = map_by_name(errand_store(errand), errand->request.user, name, error);
  if (!map) {
    return FAIL(error, error->kind, "name", "%s", error->message);
  }
  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  write_names(result, name, map->world->name, is_builtin(name));
  json_raw(json_at(result, "map"), map->json, map->json_length);
  json_close_object(result);
  map_release(map);
  return true;
}

static void get_map(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), find};
  errand_start(request, &kind);
}

static void write_entry(JsonWriter *result, const char *name, const char *world, bool builtin) {
  json_open_object(result);
  write_names(result, name, world, builtin);
  json_close_object(result);
}

static void write_stored_entry(void *result, const char *name, const char *world) {
  write_entry(result, name, world, false);
}

static bool list(Errand *errand, Error *error) {
  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  json_open_list(json_at(result, "maps"));
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++) {
      write_entry(result, map_builtin_name(*world, i), (*world)->name, true);
    }
  }
  bool listed = store_list_maps(errand_store(errand), errand->request.user,
                                (MapVisitor){write_stored_entry, result}, error);
  json_close_list(result);
  json_close_object(result);
  return listed;
}

static void list_maps(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), list};
  errand_start(request, &kind);
}

static bool store_deletion(Errand *errand, Store *store, Error *error) {
  const char *name = param_text(&errand->request, "name");
  bool existed = false;
  if (!store_unname_map(store, errand->request.user, name, &existed, error)) {
    return false;
  }
  return existed ||
         (is_builtin(name) ? FAIL(error, ERROR_CONFLICT, "name",
                                  "\"%s\" is built in, and cannot be deleted", name)
                           : FAIL(error, ERROR_NOT_FOUND, "name", "there is no map \"%s\"", name));
}

static void delete_map(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), .store = store_deletion};
  errand_start(request, &kind);
}

const Method map_methods[] = {
    {"map.put", put_map},    {"map.convert", convert_map}, {"map.get", get_map},
    {"map.list", list_maps}, {"map.delete", delete_map},   {0},
};
