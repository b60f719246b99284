// map.put, convert, get, list and delete.
#include "api/errand.h"
#include "api/methods.h"
#include "api/things.h"
#include "sessions/map_check.h"
#include "store/map_rows.h"
#include "worlds/worlds.h"

#include <stdio.h>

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

// Another's map goes by "owner/name". A built-in one's owner is NOBODY.
static void write_names(const Request *request, int64_t owner, const char *name,
                        const char *world) {
  JsonWriter *result = rpc_result(request->call);
  char full_name[2 * sizeof(UserName) + 2];
  if (owner != NOBODY && owner != request->caller.user) {
    snprintf(full_name, sizeof full_name, "%s/%s",
             access_user_name(request->api->access, owner).text, name);
    name = full_name;
  }
  json_string(json_at(result, "name"), name);
  write_owner(request, owner);
  json_string(json_at(result, "world"), world);
  json_boolean(json_at(result, "builtin"), owner == NOBODY);
}

static bool read_given(Errand *errand, Error *error) {
  const cJSON *given = json_member(errand->request.params, "map");
  const char *text = cJSON_GetStringValue(given);
  Map *map = text ? map_read_text(text, strlen(text), error) : map_read_json(given, "map", error);
  ((MapErrand *)errand)->map = map;
  return map && map_check(map, errand->request.api->sessions->accounts.simd, error);
}

static bool prepare_put(Errand *errand, Error *error) {
  const char *name = param_text(&errand->request, "name");
  if (is_builtin(name)) {
    return FAIL(error, ERROR_CONFLICT, "name", "\"%s\" is a built-in map; choose another name",
                name);
  }
  if (strchr(name, '/')) {
    return FAIL(error, ERROR_INVALID, "name", "a map's name has no /, which follows its owner's");
  }
  if (!read_given(errand, error)) {
    return false;
  }
  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  write_names(&errand->request, errand->request.caller.user, name,
              ((MapErrand *)errand)->map->world->name);
  json_close_object(result);
  return true;
}

static bool store_put(Errand *errand, Store *store, Error *error) {
  const Request *request = &errand->request;
  const Map *map = ((MapErrand *)errand)->map;
  const char *name = param_text(request, "name");
  bool existed = false;
  return (!param_flag(request, "replace") ||
          store_unname_map(store, request->caller.user, name, &existed, error)) &&
         store_put_map(store, request->caller.user, map->digest, map->world->name, map->json,
                       error) &&
         store_name_map(store, request->caller.user, name, map->digest, error);
}

static void put_map(const Request *request) {
  static const ErrandKind kind = {sizeof(MapErrand), prepare_put, store_put, NULL, release_map};
  Error error;
  if (account_check(request->account, QUOTA_DISK, &error)) {
    errand_start(request, &kind);
  } else {
    request_end(request, &error);
  }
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

static void write_map(const Request *request, int64_t owner, const char *name, const char *world,
                      const char *json) {
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  write_names(request, owner, name, world);
  json_raw(json_at(result, "map"), json, strlen(json));
  json_close_object(result);
}

// A stored map goes out as it is stored, unread.
static bool write_named(Errand *errand, const char *name, Error *error) {
  const Request *request = &errand->request;
  Thing thing;
  MapEntry entry;
  char *json = NULL;
  if (!request_name_map(request, name, &thing, error) ||
      !store_find_map_entry(errand_store(errand), thing.owner, thing.name, &entry, error) ||
      !store_find_map(errand_store(errand), entry.digest, &json, error)) {
    return false;
  }
  // Or else it is built in, or has just been replaced.
  Map *map = json ? NULL : request_find_map(request, name, error);
  bool found = json || map;
  if (found) {
    write_map(request, is_builtin(thing.name) ? NOBODY : thing.owner, thing.name,
              map ? map->world->name : entry.world, map ? map->json : json);
  }
  free(json);
  map_release(map);
  return found;
}

static bool find(Errand *errand, Error *error) {
  return write_named(errand, param_text(&errand->request, "name"), error) ||
         FAIL(error, error->kind, "name", "%s", error->message);
}

static void get_map(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), find};
  errand_start(request, &kind);
}

static void write_entry(void *context, int64_t owner, const char *name, const char *world) {
  const Request *request = context;
  json_open_object(rpc_result(request->call));
  write_names(request, owner, name, world);
  json_close_object(rpc_result(request->call));
}

static bool list(Errand *errand, Error *error) {
  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  json_open_list(json_at(result, "maps"));
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++) {
      write_entry(&errand->request, NOBODY, map_builtin_name(*world, i), (*world)->name);
    }
  }
  Caller caller = errand->request.caller;
  MapVisitor visitor = {write_entry, &errand->request};
  bool listed = caller.role == ROLE_ADMIN
                    ? store_list_maps(errand_store(errand), NOBODY, visitor, error)
                    : store_list_visible_maps(errand_store(errand), caller.user, visitor, error);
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
  Thing map;
  bool existed = false;
  bool deleted =
      request_name_map(&errand->request, name, &map, error) &&
      store_unname_map(store, map.owner, map.name, &existed, error) &&
      store_remove_shares(store, &map, error) &&
      (existed || (is_builtin(name) ? FAIL(error, ERROR_CONFLICT, "name",
                                           "\"%s\" is built in, and cannot be deleted", name)
                                    : no_such_thing(THING_MAP, name, error)));
  return deleted ||
         FAIL(error, error->kind, error->kind == ERROR_STORAGE ? "" : "name", "%s", error->message);
}

static void delete_map(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), .store = store_deletion, .changes_access = true,
                                  .deletes = true};
  errand_start(request, &kind);
}

const Method map_methods[] = {
    {"map.put", put_map},    {"map.convert", convert_map}, {"map.get", get_map, ALLOW_GUESTS},
    {"map.list", list_maps}, {"map.delete", delete_map},   {0},
};
