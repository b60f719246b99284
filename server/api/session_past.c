// session.observe, trace and export: the calls that read a session, now or in its past.
#include "api/methods.h"
#include "api/session_call.h"
#include "codec/listed.h"
#include "sessions/recording.h"
#include "sessions/trace.h"

#include <inttypes.h>

typedef struct {
  SessionCall call;
  Replay replay;
  int64_t tick;
} ObserveCall;

static const char *const observation_own[] = {"tick", NULL};

static Work write_observation(Job *job, const Simulation *simulation) {
  JsonWriter *result = result_of(job);
  json_open_object(result);
  json_integer(json_at(result, "tick"), simulation->at.tick);
  fields_write(result, ((SessionCall *)job)->fields, simulation);
  json_close_object(result);
  return WORK_DONE;
}

static Work observe_present(Job *job, TimeBudget *time_budget) {
  (void)time_budget;
  return write_observation(job, job_simulation(job));
}

static Work observe_past(Job *job, TimeBudget *time_budget) {
  ObserveCall *observe = (ObserveCall *)job;
  Work work = replay_reach(&observe->replay, observe->tick, time_budget, &job->error);
  if (work != WORK_DONE) {
    return work;
  }
  const Simulation *past = &observe->replay.simulation;
  return session_call_choose_fields_in(job, (FieldScope){&past->model->spec}, observation_own)
             ? write_observation(job, past)
             : WORK_FAILED;
}

static void begin_observe(Job *job) {
  ObserveCall *observe = (ObserveCall *)job;
  const Simulation *present = &job->session->simulation;
  observe->tick = param_integer(request_of(job), "tick", present->at.tick);
  if (observe->tick != present->at.tick) {
    if (session_call_check_paths(job) && session_call_open_history(job, &observe->replay.history) &&
        history_check_tick(&observe->replay.history, "tick", observe->tick, &job->error)) {
      job_compute_aside(job, observe_past, job_succeed);
      return;
    }
  } else if (session_call_choose_fields(job, observation_own)) {
    job_read(job, fields_cost(observe->call.fields, present), observe_present, job_succeed);
    return;
  }
  job_fail(job);
}

static void clear_observe(SessionCall *call) {
  replay_clear(&((ObserveCall *)call)->replay);
}

static void observe_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(ObserveCall), begin_observe, clear_observe,
                                       .reads = true, .changes_nothing = true};
  session_call_start(request, &kind);
}

// A `to` that the session has not reached stands for the present.
static bool open_range(Job *job, History *history, int64_t *from, int64_t *to) {
  if (!session_call_open_history(job, history)) {
    return false;
  }
  const Request *request = request_of(job);
  if (!json_member(request->params, "from") && journal_is_cut_short(&job->session->journal)) {
    return FAIL(&job->error, ERROR_LIMIT, "from",
                "this temporary session has forgotten its ticks before %" PRId64
                ", because its owner was short of memory; give that tick as \"from\" to read the "
                "rest",
                history->first_tick);
  }
  *from = param_integer(request, "from", history->first_tick);
  *to = param_integer(request, "to", history->end.tick);
  *to = *to < history->end.tick ? *to : history->end.tick;
  if (!history_check_tick(history, "from", *from, &job->error)) {
    return false;
  }
  if (*to < *from) {
    return FAIL(&job->error, ERROR_INVALID, "to",
                "to is %" PRId64 ", which is before tick %" PRId64, *to, *from);
  }
  return true;
}

typedef struct {
  SessionCall call;
  Trace trace;
  const World *world;
  const Controller *controller; // of the present
} TraceCall;

static Work continue_trace(Job *job, TimeBudget *time_budget) {
  static const char *const own[] = {"tick", "reward", NULL};
  TraceCall *call = (TraceCall *)job;
  Trace *trace = &call->trace;
  if (!trace->fields) {
    FieldScope scope = {&(Spec){call->world, call->controller}, &trace->replay.history};
    if (!session_call_choose_fields_in(job, scope, own)) {
      return WORK_FAILED;
    }
    trace->fields = call->call.fields;
  }
  return trace_continue(trace, result_of(job), time_budget, &job->error);
}

static void begin_trace(Job *job) {
  const Request *request = request_of(job);
  TraceCall *call = (TraceCall *)job;
  Trace *trace = &call->trace;
  if (!session_call_check_paths(job) ||
      !open_range(job, &trace->replay.history, &trace->from, &trace->to)) {
    job_fail(job);
    return;
  }
  call->world = job->session->simulation.model->spec.world;
  call->controller = job->session->simulation.model->spec.controller;
  trace->every = param_integer(request, "every", 1);
  trace->with_reward = listed_has_text(json_member(request->params, "fields"), "reward");
  trace->with_events = param_flag(request, "events");
  job_compute_aside(job, continue_trace, job_succeed);
}

static void clear_trace(SessionCall *call) {
  trace_clear(&((TraceCall *)call)->trace);
}

static size_t trace_reply_bytes(const SessionCall *call) {
  return call->fields ? trace_bytes(&((const TraceCall *)call)->trace) : 0;
}

static void trace_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(TraceCall), begin_trace,   clear_trace,
                                       trace_reply_bytes, .reads = true, .changes_nothing = true};
  session_call_start(request, &kind);
}

typedef struct {
  SessionCall call;
  Export export;
} ExportCall;

static Work continue_export(Job *job, TimeBudget *time_budget) {
  Work work =
      export_continue(&((ExportCall *)job)->export, result_of(job), time_budget, &job->error);
  if (work == WORK_DONE) {
    json_close_object(result_of(job));
  }
  return work;
}

static void begin_export(Job *job) {
  Export *export = &((ExportCall *)job)->export;
  if (!open_range(job, &export->replay.history, &export->from, &export->to)) {
    job_fail(job);
    return;
  }
  json_open_object(result_of(job));
  json_at(result_of(job), "recording");
  job_compute_aside(job, continue_export, job_succeed);
}

static void clear_export(SessionCall *call) {
  export_clear(&((ExportCall *)call)->export);
}

static size_t export_reply_bytes(const SessionCall *call) {
  const Export *export = &((const ExportCall *)call)->export;
  return export->text.length + export->hashes.length;
}

static void export_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(ExportCall), begin_export,  clear_export,
                                       export_reply_bytes, .reads = true, .changes_nothing = true};
  session_call_start(request, &kind);
}

const Method session_past_methods[] = {
    {"session.observe", observe_session, ALLOW_GUESTS},
    {"session.trace", trace_session, ALLOW_GUESTS},
    {"session.export", export_session, ALLOW_GUESTS},
    {0},
};
