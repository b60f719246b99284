// map.put, convert, get, list and delete.
#include "api/documents.h"
#include "api/methods.h"
#include "api/things.h"
#include "sessions/map_check.h"
#include "worlds/worlds.h"

typedef struct {
  DocumentTask document;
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

static void list_builtin(NameVisitor visitor) {
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++) {
      Thing thing = {THING_MAP, NOBODY, .name = map_builtin_name(*world, i)};
      visitor.visit(visitor.context, &thing, (*world)->name);
    }
  }
}

static const DocumentKind maps = {THING_MAP, is_builtin, list_builtin};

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
  MapCallTask *put = (MapCallTask *)task;
  if (!document_check_name(&put->document, error) || !read_given(task, error) ||
      !check_given(task, error)) {
    return false;
  }
  put->document.document = (Document){put->map->digest, put->map->world->name, put->map->json};
  return true;
}

static void put_map(const Request *request) {
  static const CallTaskKind kind = {sizeof(MapCallTask), prepare_put, document_store,
                                    document_reply, release_map};
  document_put(request, &maps, &kind);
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

static void write_map(const Request *request, const Thing *thing, const char *world,
                      const char *json) {
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  document_write_names(request, thing, world);
  json_raw(json_at(result, "map"), json, strlen(json));
  json_close_object(result);
}

// A stored map goes out as it is stored, unread.
static bool write_named(CallTask *task, Error *error) {
  const Request *request = &task->request;
  Thing thing;
  NameEntry entry;
  if (!document_find(request, THING_MAP, &thing, &entry, error)) {
    return fail_on_name(error);
  }
  if (entry.json) {
    write_map(request, &thing, entry.world, entry.json);
    free(entry.json);
    return true;
  }
  Map *map = request_find_map(request, param_text(request, "name"), error);
  if (!map) {
    return fail_on_name(error);
  }
  thing.owner = is_builtin(thing.name) ? NOBODY : thing.owner; // or else it has just been put
  write_map(request, &thing, map->world->name, map->json);
  map_release(map);
  return true;
}

static void get_map(const Request *request) {
  static const CallTaskKind kind = {sizeof(CallTask), write_named};
  call_task_start(request, &kind);
}

static void list_maps(const Request *request) {
  document_list(request, &maps);
}

static void delete_map(const Request *request) {
  document_delete(request, &maps);
}

const Method map_methods[] = {
    {"map.put", put_map},    {"map.convert", convert_map}, {"map.get", get_map, ALLOW_GUESTS},
    {"map.list", list_maps}, {"map.delete", delete_map},   {0},
};
