#include "api/api.h"

#include "api/feed.h"
#include "api/methods.h"
#include "api/refusal.h"

static void catch_client_up(void *context, RpcPeer *peer) {
  (void)context;
  feeds_catch_up(rpc_peer_data(peer));
}

static bool admit(const Request *request, Error *error) {
  const Account *account = request->account;
  if (!access_check_role(request->caller, request->allow, error) ||
      !sessions_check_open(request->api->sessions, error)) {
    return false;
  }
  if (account && account->leaving) {
    return FAIL(error, ERROR_UNAUTHORIZED, "", "the user is being removed");
  }
  return !account || account_check(account, QUOTA_CALLS, error);
}

static void handle_call(void *context, RpcCall *call, const void *bound) {
  static const Client gone;
  const Method *method = bound;
  const Client *client = rpc_peer_data(rpc_call_peer(call));
  client = client ? client : &gone;
  Request request = {context,        call,          rpc_call_params(call),
                     client->caller, method->allow, client->account};
  Error error;
  bool admitted = admit(&request, &error);
  if (request.account) {
    request.account->used.of[QUOTA_CALLS]++;
  }
  if (admitted) {
    method->handle(&request);
  } else {
    request_end(&request, &error);
  }
}

typedef struct {
  Task task;
  void (*work)(void *), (*done)(void *);
  void *argument;
} Offload;

static Work work_offloaded(Task *task, TimeBudget *time_budget, Error *error) {
  (void)time_budget, (void)error;
  ((Offload *)task)->work(((Offload *)task)->argument);
  return WORK_DONE;
}

static void finish_offloaded(Task *task, const Error *error) {
  (void)error;
  Offload offload = *(Offload *)task;
  free(task);
  offload.done(offload.argument);
}

static bool offload(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                    void *argument) {
  const Sessions *sessions = ((Api *)context)->sessions;
  const Client *client = rpc_peer_data(peer);
  Offload *offloaded = sessions->stopping ? NULL : malloc(sizeof *offloaded);
  if (offloaded) {
    Task task = {work_offloaded, finish_offloaded, PRIORITY_CALL,
                 client ? client->caller.user : NOBODY};
    *offloaded = (Offload){task, work, done, argument};
    scheduler_submit(sessions->scheduler, &offloaded->task);
  }
  return offloaded != NULL;
}

static void count_memory(void *account, ptrdiff_t change) {
  budget_count_own(&((Account *)account)->models.budget, change);
}

static bool allows_memory(void *account, size_t more) {
  const Budget *budget = &((Account *)account)->models.budget;
  return budget->used + more <= budget->limit;
}

static void forget_shares(void *access, const Thing *thing) {
  access_forget(access, thing);
}

bool api_start(Api *api, Error *error) {
  api->started_at = time(NULL);
  api->access->withdrawn = clients_review;
  api->access->context = api;
  api->sessions->deleted = forget_shares;
  api->sessions->deleted_context = api->access;
#define LIST_METHOD_TABLE(name) name,
  static const Method *const tables[] = {METHOD_TABLES(LIST_METHOD_TABLE) NULL};
  RpcHandlers handlers = {api,         client_open, client_close,   catch_client_up,
                          handle_call, offload,     refuse_in_turn, {count_memory, allows_memory}};
  if (!(api->service = rpc_service_create(openrpc_document, openrpc_document_size, handlers))) {
    return FAIL(error, ERROR_INVALID, "", "the built-in OpenRPC document is not valid");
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
  json_writer_free(&api->worlds);
  if (api->service) {
    rpc_service_destroy(api->service);
  }
}
