// A message, through JSON-RPC and the real OpenRPC document to the readers of its parameters. A
// message's calls share one simulation, which those that name a world replace.
#include "api/methods.h"
#include "exercise.h"
#include "rpc/transport.h"
#include "sessions/change.h"
#include "sessions/field_choice.h"
#include "worlds/worlds.h"

static Simulation simulation;
static char *reply;
static size_t reply_length;

static void check_reply(void) {
  if (reply) {
    require_json(reply, reply_length);
  }
  free(reply);
  reply = NULL;
}

static char *make_room(void *link, size_t length) {
  (void)link;
  check_reply();
  reply_length = length;
  return reply = malloc(length);
}

static size_t no_backlog(const void *link) {
  (void)link;
  return 0;
}

static void wake(void *link) {
  (void)link;
}

static bool open_peer(void *context, RpcPeer *peer, const char *token) {
  (void)context, (void)token;
  rpc_peer_trust(peer, NULL);
  return true;
}

static bool create(const cJSON *params, Error *error) {
  const World *world = world_named(cJSON_GetStringValue(json_member(params, "world")), error);
  const cJSON *given = json_member(params, "map");
  Map *map = !world                  ? NULL
             : cJSON_IsObject(given) ? map_read_json(given, "map", error)
                                     : map_builtin(map_builtin_name(world, 0), error);
  Recipe recipe = {0};
  bool made = map && recipe_read(&recipe, params, map, error) &&
              simulation_start(&simulation, fuzz_models(), &recipe, 1, error);
  recipe_clear(&recipe);
  map_release(map);
  return made;
}

static bool change(const cJSON *params, Error *error) {
  char *text = NULL;
  Applied applied;
  TimeBudget time_budget = fuzz_time_budget(1e6);
  bool changed = change_resolve(&simulation, NULL, params, false, &text, error) &&
                 (!text || simulation_apply(&simulation, &(Command){COMMAND_CHANGE, .change = text},
                                            &time_budget, NULL, &applied, error));
  free(text);
  return changed;
}

static bool read_for_session(const cJSON *params, JsonWriter *result, Error *error) {
  static FieldList fields;
  if (json_member(params, "world") && !create(params, error)) {
    return false;
  }
  if (!simulation.state) {
    return true;
  }
  if (!change(params, error) ||
      !fields_choose(&fields, &simulation.model->spec, json_member(params, "fields"),
                     (const char *[]){NULL}, error)) {
    return false;
  }
  exercise(&simulation);
  json_open_object(result);
  fields_write(result, &fields, &simulation);
  json_close_object(result);
  return true;
}

static void handle(void *context, RpcCall *call, const void *method) {
  (void)context;
  Error error;
  if (strncmp(method, "session.", strlen("session.")) != 0) {
    json_tree(rpc_result(call), rpc_call_params(call));
  } else if (!read_for_session(rpc_call_params(call), rpc_result(call), &error)) {
    rpc_fail(call, error_kind_word(error.kind), error.field, error.message, NULL);
    return;
  }
  rpc_succeed(call);
}

static RpcService *start_service(void) {
  static cJSON *document;
  document = cJSON_Parse(openrpc_document);
  RpcHandlers handlers = {NULL, open_peer, ignore_peer, ignore_peer, handle, stay_inline};
  RpcService *service = rpc_service_create(openrpc_document, openrpc_document_size, handlers);
  const cJSON *method = NULL;
  cJSON_ArrayForEach (method, json_member(document, "methods")) {
    const char *name = json_member(method, "name")->valuestring;
    assert(rpc_service_bind(service, name, name));
  }
  return service;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static const RpcTransport transport = {make_room, no_backlog, wake, true};
  static RpcService *service;
  service = service ? service : start_service();
  RpcPeer *peer = rpc_peer_open(service, &transport, &reply, NULL);
  size_t half = size / 2;
  rpc_peer_receive(peer, (const char *)bytes, half, size - half, false);
  rpc_peer_receive(peer, (const char *)bytes + half, size - half, 0, true);
  while (rpc_peer_take_turn(peer)) {
  }
  assert(!rpc_peer_status(peer).has_calls);
  rpc_peer_close(peer);
  check_reply();
  simulation_clear(&simulation);
  return 0;
}
