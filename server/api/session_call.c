#include "api/session_call.h"

#include "api/things.h"
#include "codec/action.h"
#include "codec/identifier.h"

#include <inttypes.h>
#include <stdio.h>

// Says where to resume from.
static void fail_with_tick(const SessionCall *call, const Error *cause) {
  int64_t tick = call->job.session->simulation.at.tick;
  char details[48];
  snprintf(details, sizeof details, "\"tick\":%" PRId64, tick);
  Error error = *cause;
  if (call->cut_short) {
    error_set(&error, cause->kind, cause->field, "the step stopped at tick %" PRId64 ": %.300s",
              tick, cause->message);
  }
  request_fail(&call->request, &error, details);
}

static void end_call(Job *job, const Error *error) {
  SessionCall *call = (SessionCall *)job;
  if (call->kind->clear) {
    call->kind->clear(call);
  }
  if (call->charged) {
    budget_refund(&call->request.account->models.budget, call->charged);
  }
  if (error && (error->kind == ERROR_TICK_MISMATCH || call->cut_short)) {
    fail_with_tick(call, error);
  } else {
    request_end(&call->request, error);
  }
  free(call->fields);
  free(call);
}

static bool may_begin(Job *job, const SessionRow *row) {
  const Request *request = request_of(job);
  Thing thing = thing_of_session(request->api->sessions, request->caller, row);
  return request_check(request, &thing, &job->error);
}

// A deletion that waits behind this job, and so makes its work useless; or NULL. If a fork comes
// first, it will keep this job's change, and the deletion does not count.
static const Job *coming_deletion(const Job *job) {
  for (Job *later = job->next; later; later = later->next) {
    // A deletion that arrived before the session's row was read has not had its access checked.
    if (later->effect == JOB_DELETES && job_may_begin(later, &job->session->row)) {
      return later;
    }
    if (job->effect == JOB_CHANGES && later->forks) {
      break;
    }
  }
  return NULL;
}

static bool is_wanted(SessionCall *call) {
  const SessionCallKind *kind = call->kind;
  const Job *deletion = coming_deletion(&call->job);
  bool may_give_up = kind->changes_nothing || (kind->takes_ticks && deletion);
  if (call->request.account->leaving || (may_give_up && !request_client(&call->request))) {
    return FAIL(&call->job.error, ERROR_UNAVAILABLE, "", "the caller has gone");
  }
  // A long read must not hold up another caller's deletion.
  if (kind->changes_nothing && deletion && deletion->caller != call->job.caller) {
    return FAIL(&call->job.error, ERROR_NOT_FOUND, "session", "the session is being deleted");
  }
  return true;
}

static bool charge_reply(SessionCall *call) {
  size_t bytes = call->kind->reply_bytes ? call->kind->reply_bytes(call) : 0;
  if (bytes <= call->charged) {
    return true;
  }
  if (!budget_claim(&call->request.account->models.budget, bytes - call->charged,
                    &call->job.error)) {
    return false;
  }
  call->charged = bytes;
  return true;
}

// A short step is finished even if the disk fails or fills meanwhile, so that it is all or nothing.
static bool can_keep_ticks(SessionCall *call) {
  uint64_t now = uv_now(call->request.api->sessions->loop);
  call->whole_until = call->whole_until ? call->whole_until : now + JOB_WHOLE_MILLISECONDS;
  return now < call->whole_until || session_check_storable(call->job.session, &call->job.error);
}

static bool may_go_on(Job *job) {
  SessionCall *call = (SessionCall *)job;
  return is_wanted(call) && charge_reply(call) && (!call->cut_short || can_keep_ticks(call));
}

static JobEffect effect_of(const SessionCallKind *kind) {
  if (kind->deletes) {
    return JOB_DELETES;
  }
  return kind->reads ? JOB_READS : JOB_CHANGES;
}

SessionCall *session_call_prepare(const Request *request, const SessionCallKind *kind) {
  SessionCall *call = request_allocate(request, kind->size);
  if (call) {
    call->job.begin = kind->begin;
    call->job.end = end_call;
    call->job.may_begin = may_begin;
    call->job.may_go_on = may_go_on;
    call->job.priority = PRIORITY_CALL;
    call->job.user = request->account->user; // so guests take none of their host's share of time
    call->job.caller = rpc_call_peer(request->call);
    call->job.effect = effect_of(kind);
    call->job.skips_loading = kind->skips_loading;
    call->job.forks = kind->forks;
    call->request = *request;
    call->kind = kind;
  }
  return call;
}

void session_call_start(const Request *request, const SessionCallKind *kind) {
  const char *name = param_text(request, "session");
  uint64_t id = 0;
  if (!hex_read(name, &id)) {
    Error error;
    no_such_thing(THING_SESSION, name, &error);
    request_end(request, &error);
    return;
  }
  SessionCall *call = session_call_prepare(request, kind);
  if (call) {
    Presence *presence =
        request->caller.role == ROLE_GUEST ? NULL : request_client(request)->presence;
    sessions_submit(request->api->sessions, (int64_t)id, presence, &call->job);
  }
}

bool session_call_choose_fields(Job *job, const char *const *own) {
  const Spec *spec = &job->session->simulation.model->spec;
  return session_call_check_paths(job) &&
         session_call_choose_fields_in(job, (FieldScope){spec}, own);
}

bool session_call_check_paths(Job *job) {
  const cJSON *names = json_member(((SessionCall *)job)->request.params, "fields");
  return attribute_paths_check(job->session->simulation.model, names, &job->error);
}

bool session_call_choose_fields_in(Job *job, FieldScope scope, const char *const *own) {
  SessionCall *call = (SessionCall *)job;
  if (!(call->fields = malloc(sizeof *call->fields))) {
    return FAIL_NO_MEMORY(&job->error);
  }
  return fields_choose_in(call->fields, scope, json_member(call->request.params, "fields"), own,
                          &job->error);
}

bool action_check_presence(const Simulation *simulation, const cJSON *given, bool optional,
                           const char *field, Error *error) {
  const Controller *controller = simulation->model->spec.controller;
  if (!given) {
    return optional || !controller->takes_actions ||
           FAIL(error, ERROR_INVALID, field, "a %s session needs an action", controller->name);
  }
  return controller->takes_actions ||
         FAIL(error, ERROR_INVALID, field,
              "%s chooses its own actions; to send them, use the controller \"client\"",
              controller->name);
}

bool session_call_read_action(Job *job, bool optional, Action *action) {
  const Simulation *simulation = &job->session->simulation;
  const cJSON *given = json_member(request_of(job)->params, "action");
  *action = (Action){0};
  if (!action_check_presence(simulation, given, optional, "action", &job->error)) {
    return false;
  }
  return !given ||
         action_read_json(simulation_action_space(simulation), given, action, &job->error);
}
