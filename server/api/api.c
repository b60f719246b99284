#include "api/api.h"

#include "api/feed.h"
#include "api/methods.h"

static bool open_client(void *context, RpcPeer *peer, const char *token) {
  Api *api = context;
  int64_t user = token ? access_identify(api->access, token) : NOBODY;
  Client *client = token && user == NOBODY ? NULL : calloc(1, sizeof *client);
  if (!client) {
    return false;
  }
  *client = (Client){api, peer, user};
  if (rpc_peer_takes_notifications(peer)) {
    client->presence = presence_hold(calloc(1, sizeof *client->presence));
  }
  if (user != NOBODY) {
    rpc_peer_trust(peer);
  }
  rpc_peer_set_data(peer, client);
  return true;
}

static void close_client(void *context, RpcPeer *peer) {
  const Api *api = context;
  Client *client = rpc_peer_data(peer);
  rpc_peer_set_data(peer, NULL);
  feeds_leave_all(client);
  if (client->presence) {
    client->presence->ended = true;
    client->presence->ended_at = uv_now(api->sessions->loop);
  }
  presence_release(client->presence);
  free(client);
}

static void catch_client_up(void *context, RpcPeer *peer) {
  (void)context;
  feeds_catch_up(rpc_peer_data(peer));
}

static void handle_call(void *context, RpcCall *call, const void *bound) {
  const Method *method = bound;
  const Client *client = rpc_peer_data(rpc_call_peer(call));
  Request request = {context, call, rpc_call_params(call), client ? client->user : NOBODY};
  Error error;
  if (request.user == NOBODY && !method->before_login) {
    error_set(&error, ERROR_UNAUTHORIZED, "",
              "send \"Authorization: Bearer TOKEN\", or call auth.login first; "
              "`hebbd token` prints the owner's token");
    request_end(&request, &error);
  } else if (!sessions_check_open(request.api->sessions, &error)) {
    request_end(&request, &error);
  } else {
    method->handle(&request);
  }
}

typedef struct {
  Task task;
  void (*work)(void *), (*done)(void *);
  void *argument;
} Offload;

static void work_offloaded(Task *task, Scratch *scratch) {
  (void)scratch;
  ((Offload *)task)->work(((Offload *)task)->argument);
}

static void finish_offloaded(Task *task) {
  Offload offload = *(Offload *)task;
  free(task);
  offload.done(offload.argument);
}

static bool offload(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                    void *argument) {
  const Sessions *sessions = ((Api *)context)->sessions;
  const Client *client = rpc_peer_data(peer);
  Offload *errand = sessions->stopping ? NULL : malloc(sizeof *errand);
  if (errand) {
    Task task = {work_offloaded, finish_offloaded, PRIORITY_CALL, client ? client->user : NOBODY};
    *errand = (Offload){task, work, done, argument};
    scheduler_submit(sessions->scheduler, &errand->task);
  }
  return errand != NULL;
}

bool api_start(Api *api, Error *error) {
#define LIST_METHOD_TABLE(name) name,
  static const Method *const tables[] = {METHOD_TABLES(LIST_METHOD_TABLE) NULL};
  RpcHandlers handlers = {api, open_client, close_client, catch_client_up, handle_call, offload};
  if (!(api->service = rpc_service_create(openrpc_document, openrpc_document_size, handlers))) {
    return FAIL(error, ERROR_INVALID, "", "the built-in OpenRPC document is unsound");
  }
  for (const Method *const *table = tables; *table; table++) {
    for (const Method *method = *table; method->name; method++) {
      if (!rpc_service_bind(api->service, method->name, method)) {
        return FAIL(error, ERROR_INVALID, "", "the OpenRPC document lacks %s", method->name);
      }
    }
  }
  return true;
}

void api_clear(Api *api) {
  if (api->service) {
    rpc_service_destroy(api->service);
  }
}
