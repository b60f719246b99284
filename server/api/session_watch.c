// session.subscribe and session.unsubscribe.
#include "api/feed.h"
#include "api/methods.h"
#include "api/session_call.h"
#include "api/session_reply.h"

static void begin_subscribe(Job *job) {
  static const char *const own[] = {"tick", "session", "running", NULL};
  const Request *request = request_of(job);
  Client *client = request_client(request);
  if (!client || !rpc_peer_takes_notifications(client->peer)) {
    error_set(&job->error, ERROR_INVALID, "",
              "subscriptions need a WebSocket; over POST, call session.observe");
    job_fail(job);
  } else if (client->caller.role != request->caller.role || client->account != request->account) {
    error_set(&job->error, ERROR_UNAUTHORIZED, "", "the connection's rights have changed");
    job_fail(job);
  } else if (session_call_choose_fields(job, own) &&
             feeds_subscribe(client, job->session, ((SessionCall *)job)->fields,
                             param_number(request, "max_hz", 30), &job->error)) {
    write_running(result_of(job), job->session);
    job_succeed(job);
  } else {
    job_fail(job);
  }
}

static void subscribe(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), begin_subscribe, .reads = true};
  session_call_start(request, &kind);
}

static void begin_unsubscribe(Job *job) {
  Client *client = request_client(request_of(job));
  if (client) {
    feeds_unsubscribe(client, job->session);
  }
  job_succeed(job);
}

static void unsubscribe(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), begin_unsubscribe, .reads = true,
                                       .skips_loading = true};
  session_call_start(request, &kind);
}

const Method session_watch_methods[] = {
    {"session.subscribe", subscribe, ALLOW_GUESTS},
    {"session.unsubscribe", unsubscribe, ALLOW_GUESTS},
    {0},
};
