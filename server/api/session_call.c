#include "api/session_call.h"

#include "codec/identifier.h"

#include <inttypes.h>
#include <stdio.h>

static void end_call(Job *job, const Error *error) {
  SessionCall *call = (SessionCall *)job;
  if (call->kind->clear) {
    call->kind->clear(call);
  }
  if (error && error->kind == ERROR_TICK_MISMATCH) {
    char details[48];
    snprintf(details, sizeof details, "\"tick\":%" PRId64, job->session->simulation.at.tick);
    rpc_fail(call->request.call, error_kind_word(error->kind), error->field, error->message,
             details);
  } else {
    request_end(&call->request, error);
  }
  free(call->fields);
  free(call);
}

static bool caller_is_there(Job *job) {
  return request_client(request_of(job)) != NULL;
}

SessionCall *session_call_prepare(const Request *request, const SessionCallKind *kind) {
  SessionCall *call = request_allocate(request, kind->size);
  if (call) {
    call->job.begin = kind->begin;
    call->job.end = end_call;
    call->job.is_wanted = kind->changes_nothing ? caller_is_there : NULL;
    call->job.priority = PRIORITY_CALL;
    call->job.user = request->user;
    call->job.row_only = kind->row_only;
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
    error_set(&error, ERROR_NOT_FOUND, "session", "there is no session \"%s\"", name);
    request_end(request, &error);
    return;
  }
  SessionCall *call = session_call_prepare(request, kind);
  if (call) {
    sessions_submit(request->api->sessions, (int64_t)id, request_client(request)->presence,
                    &call->job);
  }
}

bool session_call_choose_fields(Job *job, const char *const *own) {
  SessionCall *call = (SessionCall *)job;
  if (!(call->fields = malloc(sizeof *call->fields))) {
    return FAIL_NO_MEMORY(&job->error);
  }
  return fields_choose(call->fields, &job->session->simulation.model->spec,
                       json_member(call->request.params, "fields"), own, &job->error);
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

bool action_read(const Simulation *simulation, const cJSON *given, float *action, Error *error) {
  if (cJSON_IsArray(given) && (!(given = given->child) || given->next)) {
    return FAIL(error, ERROR_INVALID, "action", "action must be a list of one number");
  }
  *action = (float)given->valuedouble + 0.0f; // no -0, which some JSON libraries lose
  return simulation_check_action(simulation, given->valuedouble, error);
}

bool session_call_read_action(Job *job, bool optional, float *action) {
  const Simulation *simulation = &job->session->simulation;
  const cJSON *given = json_member(request_of(job)->params, "action");
  *action = 0;
  return action_check_presence(simulation, given, optional, "action", &job->error) &&
         (!given || action_read(simulation, given, action, &job->error));
}

void write_beginning(JsonWriter *result, const Session *session) {
  json_string(json_at(result, "session"), hex_of((uint64_t)session->row.id).text);
  json_integer(json_at(result, "seed"), session->simulation.state->seed);
  json_integer(json_at(result, "tick"), session->simulation.at.tick);
  observation_write(result, &session->simulation);
}

void write_summary(JsonWriter *result, const SessionRow *row, const Standing *standing,
                   bool temporary) {
  json_string(json_at(result, "session"), hex_of((uint64_t)row->id).text);
  json_string(json_at(result, "name"), row->name);
  json_string(json_at(result, "world"), row->world);
  json_string(json_at(result, "controller"), row->controller);
  json_string(json_at(result, "map"), row->map_name);
  json_integer(json_at(result, "seed"), standing->seed);
  json_integer(json_at(result, "tick"), standing->at.tick);
  json_integer(json_at(result, "episode"), standing->episode);
  json_string(json_at(result, "outcome"), standing->outcome[0] ? standing->outcome : NULL);
  json_boolean(json_at(result, "running"), row->pace.running);
  json_boolean(json_at(result, "temporary"), temporary);
}

void write_running(JsonWriter *result, const Session *session) {
  json_open_object(result);
  json_integer(json_at(result, "tick"), session->simulation.at.tick);
  json_boolean(json_at(result, "running"), session->row.pace.running);
  json_close_object(result);
}
