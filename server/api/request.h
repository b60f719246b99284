// What a method's handler is given.
#pragma once

#include "api/client.h"
#include "json/reader.h"

typedef struct {
  Api *api;
  RpcCall *call;
  const cJSON *params; // checked against the OpenRPC document
  Caller caller;
  Allow allow;      // the method's
  Account *account; // that the call counts against; NULL before signing in
} Request;

// A handler ends its call, now or later. To keep the request, it copies it.
typedef struct {
  const char *name;
  void (*handle)(const Request *request);
  Allow allow;
} Method;

// NULL once the client has gone.
static inline Client *request_client(const Request *request) {
  return rpc_peer_data(rpc_call_peer(request->call));
}

// Whether the caller may call this method on the thing. Safe on any thread.
static inline bool request_check(const Request *request, const Thing *thing, Error *error) {
  return access_check(request->api->access, request->caller, request->allow, thing, error);
}

static inline const char *param_text(const Request *request, const char *name) {
  return json_text(request->params, name);
}

static inline bool param_flag(const Request *request, const char *name) {
  return cJSON_IsTrue(json_member(request->params, name));
}

static inline double param_number(const Request *request, const char *name, double otherwise) {
  return json_number(request->params, name, otherwise);
}

static inline int64_t param_integer(const Request *request, const char *name, int64_t otherwise) {
  const cJSON *value = json_member(request->params, name);
  return value ? (int64_t)value->valuedouble : otherwise;
}

// The id that a page of a list lies below, from the parameter "after".
bool param_page_start(const Request *request, int64_t *below, Error *error);

// Fails once nobody is waiting for the answer, or the daemon is stopping: a task's `may_go_on`.
bool request_check_wanted(const Request *request, Error *error);

// Ends the call: with `error`, or if that is NULL with what was written, or {} if nothing was.
void request_end(const Request *request, const Error *error);
// `details` is NULL, or more members for the error's data.
void request_fail(const Request *request, const Error *error, const char *details);
// Zeroed memory; if there is none, it ends the call and returns NULL.
void *request_allocate(const Request *request, size_t size);
