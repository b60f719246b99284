// map.put, convert, get, list and delete.
#include "api/call_task.h"
#include "api/methods.h"
#include "api/things.h"
#include "sessions/map_check.h"
#include "store/map_rows.h"
#include "worlds/worlds.h"

#include <stdio.h>

typedef struct {
  CallTask task;
  Map *map;
} MapCallTask;

static void release_map(CallTask *task) {
  map_release(((MapCallTask *)task)->map);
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

// Leaves `*bytes` empty if the parameter was not given. The caller frees its start.
static bool read_bytes(const Request *request, const char *name, Text *bytes, Error *error) {
  const cJSON *given = json_member(request->params, name);
  if (!given) {
    return true;
  }
  size_t size = 0;
  const char *decoded = json_read_base64(given, &size);
  if (!decoded) {
    return FAIL(error, ERROR_INVALID, name, "%s must be the bytes of a file, in base64", name);
  }
  *bytes = (Text){decoded, decoded + size};
  return true;
}

static Map *read_file(const Request *request, Error *error) {
  Text file = {0};
  MapSource source = {.columns = json_member(request->params, "columns")};
  Map *map = NULL;
  if (read_bytes(request, "file", &file, error) &&
      read_bytes(request, "picture", &source.picture, error)) {
    source.content = file.start ? file : text_of(param_text(request, "map"));
    map = map_read(&source, error);
  }
  free((void *)file.start);
  free((void *)source.picture.start);
  return map;
}

static bool read_given(CallTask *task, Error *error) {
  const cJSON *params = task->request.params;
  const cJSON *given = json_member(params, "map");
  if (!given == !json_member(params, "file")) {
    return FAIL(error, ERROR_INVALID, "map",
                "give either map, as text or JSON, or file, as base64; a picture alone is a file");
  }
  Map **map = &((MapCallTask *)task)->map;
  if (!cJSON_IsObject(given)) {
    *map = read_file(&task->request, error);
  } else if (json_member(params, "picture") || json_member(params, "columns")) {
    return FAIL(error, ERROR_INVALID, "map", "a map in JSON takes neither picture nor columns");
  } else {
    *map = map_read_json(given, "map", error);
  }
  return *map != NULL;
}

static bool check_given(CallTask *task, Error *error) {
  return map_check(((MapCallTask *)task)->map, task->request.api->sessions->accounts.simd, error);
}

static bool prepare_put(CallTask *task, Error *error) {
  const char *name = param_text(&task->request, "name");
  if (is_builtin(name)) {
    return FAIL(error, ERROR_CONFLICT, "name", "\"%s\" is a built-in map; choose another name",
                name);
  }
  if (strchr(name, '/')) {
    return FAIL(error, ERROR_INVALID, "name", "a map's name has no /, which follows its owner's");
  }
  if (!read_given(task, error) || !check_given(task, error)) {
    return false;
  }
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  write_names(&task->request, task->request.caller.user, name,
              ((MapCallTask *)task)->map->world->name);
  json_close_object(result);
  return true;
}

static bool store_put(CallTask *task, Store *store, Error *error) {
  const Request *request = &task->request;
  const Map *map = ((MapCallTask *)task)->map;
  const char *name = param_text(request, "name");
  bool existed = false;
  return (!param_flag(request, "replace") ||
          store_unname_map(store, request->caller.user, name, &existed, error)) &&
         store_put_map(store, request->caller.user, map->digest, map->world->name, map->json,
                       error) &&
         store_name_map(store, request->caller.user, name, map->digest, error);
}

static void put_map(const Request *request) {
  static const CallTaskKind kind = {sizeof(MapCallTask), prepare_put, store_put, NULL, release_map};
  Error error;
  if (account_check(request->account, QUOTA_DISK, &error)) {
    call_task_start(request, &kind);
  } else {
    request_end(request, &error);
  }
}

static bool convert(CallTask *task, Error *error) {
  if (!read_given(task, error)) {
    return false;
  }
  Error fault;
  bool passed = check_given(task, &fault);
  if (!passed && !cJSON_IsFalse(json_member(task->request.params, "check"))) {
    *error = fault;
    return false;
  }
  const Map *map = ((MapCallTask *)task)->map;
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  json_string(json_at(result, "world"), map->world->name);
  json_raw(json_at(result, "map"), map->json, map->json_length);
  if (!passed) {
    json_open_object(json_at(result, "fault"));
    json_string(json_at(result, "field"), fault.field);
    json_string(json_at(result, "message"), fault.message);
    json_close_object(result);
  }
  json_close_object(result);
  return true;
}

static void convert_map(const Request *request) {
  static const CallTaskKind kind = {sizeof(MapCallTask), convert, .clear = release_map};
  call_task_start(request, &kind);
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
static bool write_named(CallTask *task, const char *name, Error *error) {
  const Request *request = &task->request;
  Thing thing;
  MapEntry entry;
  char *json = NULL;
  if (!request_name_map(request, name, &thing, error) ||
      !store_find_map_entry(call_task_store(task), thing.owner, thing.name, &entry, error) ||
      !store_find_map(call_task_store(task), entry.digest, &json, error)) {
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

static bool find(CallTask *task, Error *error) {
  return write_named(task, param_text(&task->request, "name"), error) ||
         FAIL(error, error->kind, "name", "%s", error->message);
}

static void get_map(const Request *request) {
  static const CallTaskKind kind = {sizeof(CallTask), find};
  call_task_start(request, &kind);
}

static void write_entry(void *context, int64_t owner, const char *name, const char *world) {
  const Request *request = context;
  json_open_object(rpc_result(request->call));
  write_names(request, owner, name, world);
  json_close_object(rpc_result(request->call));
}

static bool list(CallTask *task, Error *error) {
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  json_open_list(json_at(result, "maps"));
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++) {
      write_entry(&task->request, NOBODY, map_builtin_name(*world, i), (*world)->name);
    }
  }
  Caller caller = task->request.caller;
  MapVisitor visitor = {write_entry, &task->request};
  bool listed = caller.role == ROLE_ADMIN
                    ? store_list_maps(call_task_store(task), NOBODY, visitor, error)
                    : store_list_visible_maps(call_task_store(task), caller.user, visitor, error);
  json_close_list(result);
  json_close_object(result);
  return listed;
}

static void list_maps(const Request *request) {
  static const CallTaskKind kind = {sizeof(CallTask), list};
  call_task_start(request, &kind);
}

static bool store_deletion(CallTask *task, Store *store, Error *error) {
  const char *name = param_text(&task->request, "name");
  Thing map;
  bool existed = false;
  bool deleted =
      request_name_map(&task->request, name, &map, error) &&
      store_unname_map(store, map.owner, map.name, &existed, error) &&
      store_remove_shares(store, &map, error) &&
      (existed || (is_builtin(name) ? FAIL(error, ERROR_CONFLICT, "name",
                                           "\"%s\" is built in, and cannot be deleted", name)
                                    : no_such_thing(THING_MAP, name, error)));
  return deleted ||
         FAIL(error, error->kind, error->kind == ERROR_STORAGE ? "" : "name", "%s", error->message);
}

static void delete_map(const Request *request) {
  static const CallTaskKind kind = {sizeof(CallTask), .store = store_deletion,
                                    .changes_access = true, .deletes = true};
  call_task_start(request, &kind);
}

const Method map_methods[] = {
    {"map.put", put_map},    {"map.convert", convert_map}, {"map.get", get_map, ALLOW_GUESTS},
    {"map.list", list_maps}, {"map.delete", delete_map},   {0},
};
