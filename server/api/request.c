#include "api/request.h"

#include "codec/identifier.h"

#include <assert.h>

bool param_page_start(const Request *request, int64_t *below, Error *error) {
  const char *after = param_text(request, "after");
  uint64_t id = INT64_MAX;
  bool is_id = !after || hex_read(after, &id);
  *below = (int64_t)id;
  return is_id ||
         FAIL(error, ERROR_INVALID, "after", "after must be the \"next\" of the page before");
}

bool request_check_wanted(const Request *request, Error *error) {
  if (rpc_peer_has_gone(rpc_call_peer(request->call)) || request->account->leaving) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "the caller has gone");
  }
  return sessions_check_open(request->api->sessions, error);
}

static void count_ended(const Request *request) {
  assert(on_loop_thread());
  Account *account = request->account;
  if (!account) {
    return;
  }
  assert(account->used.of[QUOTA_CALLS] > 0);
  account->used.of[QUOTA_CALLS]--;
  Join *join = account->awaits_calls;
  if (join && account->used.of[QUOTA_CALLS] == 0) {
    account->awaits_calls = NULL;
    join_arrive(join, NULL);
  }
}

void request_fail(const Request *request, const Error *error, const char *details) {
  char place[48];
  if (!details && error->line > 0) {
    snprintf(place, sizeof place, "\"line\":%d,\"column\":%d", error->line, error->column);
    details = place;
  }
  request->api->failures[error->kind]++;
  rpc_fail(request->call, error_kind_word(error->kind), error->field, error->message, details);
  count_ended(request);
}

void request_end(const Request *request, const Error *error) {
  if (error) {
    request_fail(request, error, NULL);
    return;
  }
  JsonWriter *result = rpc_result(request->call);
  if (!result->needs_comma) {
    json_open_object(result);
    json_close_object(result);
  }
  request->api->successes++;
  rpc_succeed(request->call);
  count_ended(request);
}

void *request_allocate(const Request *request, size_t size) {
  void *memory = calloc(1, size);
  if (!memory) {
    Error error;
    (void)FAIL_NO_MEMORY(&error);
    request_end(request, &error);
  }
  return memory;
}
