// session.get, set, run, pause, save and delete.
#include "api/methods.h"
#include "api/session_call.h"
#include "api/session_reply.h"
#include "codec/identifier.h"
#include "codec/settings.h"

#include <inttypes.h>

static void write_source(JsonWriter *result, const SessionRow *row) {
  if (row->source == 0) {
    json_null(result);
    return;
  }
  json_open_object(result);
  json_string(json_at(result, "session"), hex_of((uint64_t)row->source).text);
  json_integer(json_at(result, "tick"), row->source_tick);
  json_close_object(result);
}

// NULL unless the daemon has stopped the session's run.
static const char *why_paused(const Session *session) {
  const Pace *pace = &session->row.pace;
  if (pace->running && session->storage_fault) {
    return session->storage_fault->message;
  }
  return pace->paused_by[0] ? pace->paused_by : NULL;
}

static void describe(Job *job) {
  Session *session = job->session;
  const Pace *pace = &session->row.pace;
  JournalHead head = journal_head(&session->journal);
  JsonWriter *result = result_of(job);
  json_open_object(result);
  write_summary(request_of(job), &session->row, &head, session->temporary);
  const Model *model = session->simulation.model;
  settings_write_json(json_at(result, "params"),
                      &model_now(model, session->simulation.state)->spec.settings);
  json_integer(json_at(result, "first_tick"), session_first_tick(session));
  write_source(json_at(result, "forked_from"), &session->row);
  json_at(result, "rate");
  if (pace->rate > 0) {
    json_double(result, pace->rate);
  } else {
    json_null(result);
  }
  json_at(result, "until");
  if (pace->until < INT64_MAX) {
    json_integer(result, pace->until);
  } else {
    json_null(result);
  }
  json_string(json_at(result, "paused_by"), why_paused(session));
  json_close_object(result);
  job_succeed(job);
}

static void get_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), describe, .reads = true};
  session_call_start(request, &kind);
}

static Work write_tick_and_hash(Job *job, TimeBudget *time_budget) {
  (void)time_budget;
  const Simulation *simulation = &job->session->simulation;
  JsonWriter *result = result_of(job);
  json_open_object(result);
  json_integer(json_at(result, "tick"), simulation->at.tick);
  json_string(json_at(result, "hash"), hex_of(simulation_hash(simulation)).text);
  json_close_object(result);
  return WORK_DONE;
}

typedef struct {
  SessionCall call;
  char *name; // the new one, and once that is in place the old one
} SetCall;

static Work apply_change(Job *job, TimeBudget *time_budget) {
  return session_change(job->session, request_of(job)->params, true, time_budget, &job->error)
             ? write_tick_and_hash(job, time_budget)
             : WORK_FAILED;
}

static void apply_name(Job *job) {
  SetCall *set = (SetCall *)job;
  if (set->name) {
    char *old = job->session->row.name;
    job->session->row.name = set->name;
    set->name = old;
    session_mark_changed(job->session);
  }
  job_succeed(job);
}

static void begin_set(Job *job) {
  SetCall *set = (SetCall *)job;
  const char *name = param_text(request_of(job), "name");
  if (!session_check_storable(job->session, &job->error)) {
    job_fail(job);
    return;
  }
  set->name = name ? strdup(name) : NULL;
  if (name && !set->name) {
    (void)FAIL_NO_MEMORY(&job->error);
    job_fail(job);
    return;
  }
  job_compute(job, INFINITY, apply_change, apply_name);
}

static void clear_set(SessionCall *call) {
  free(((SetCall *)call)->name);
}

static void set_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(SetCall), begin_set, clear_set};
  session_call_start(request, &kind);
}

static void take_pace(Job *job, Pace pace) {
  session_set_pace(job->session, pace);
  write_running(result_of(job), job->session);
  job_succeed(job);
}

static bool check_can_run(const Session *session, const Pace *pace, Error *error) {
  const Simulation *simulation = &session->simulation;
  if (!session_check_storable(session, error) || !simulation_check_live(simulation, error)) {
    return false;
  }
  if (!session->run && !account_check(session->account, QUOTA_RUNNING, error)) {
    return false;
  }
  if (pace->until < simulation->at.tick) {
    return FAIL(error, ERROR_INVALID, "until",
                "until is %" PRId64 ", and the session is at tick %" PRId64 " already", pace->until,
                simulation->at.tick);
  }
  return true;
}

static void begin_run(Job *job) {
  Pace pace = {.running = true,
               .rate = param_number(request_of(job), "rate", 0),
               .until = param_integer(request_of(job), "until", INT64_MAX)};
  if (session_call_read_action(job, true, &pace.action) &&
      check_can_run(job->session, &pace, &job->error)) {
    take_pace(job, pace);
  } else {
    job_fail(job);
  }
}

static void run_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), begin_run};
  session_call_start(request, &kind);
}

static void begin_pause(Job *job) {
  Pace pace = job->session->row.pace;
  pace.running = false;
  take_pace(job, pace);
}

static void pause_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), begin_pause};
  session_call_start(request, &kind);
}

static void report_saved(Job *job) {
  job_compute(job, simulation_hash_cost(&job->session->simulation), write_tick_and_hash,
              job_succeed);
}

static void begin_save(Job *job) {
  if (job->session->temporary) {
    error_set(&job->error, ERROR_CONFLICT, "session",
              "a temporary session is never stored; fork it to keep it");
    job_fail(job);
  } else {
    job_save(job, report_saved);
  }
}

static void save_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), begin_save};
  session_call_start(request, &kind);
}

static void begin_delete(Job *job) {
  job_delete_session(job, job_succeed);
}

static void delete_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(SessionCall), begin_delete, .deletes = true};
  session_call_start(request, &kind);
}

const Method session_control_methods[] = {
    {"session.get", get_session, ALLOW_GUESTS},
    {"session.set", set_session},
    {"session.run", run_session},
    {"session.pause", pause_session},
    {"session.save", save_session},
    {"session.delete", delete_session},
    {0},
};
