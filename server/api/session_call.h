// A call that is one job on one session, and is answered when the job ends.
#pragma once

#include "api/request.h"
#include "sessions/field_choice.h"

typedef struct SessionCall SessionCall;

typedef struct {
  size_t size; // of a struct that begins with a SessionCall
  JobStage *begin;
  void (*clear)(SessionCall *call); // optional; its members start as zeros
  // Optional: the memory that its reply takes so far, which counts against its caller's quota.
  size_t (*reply_bytes)(const SessionCall *call);
  bool reads;           // so it does not wait for the end of another connection's step
  bool skips_loading;   // as a Job's
  bool changes_nothing; // so it may be given up when its caller has gone
  bool takes_ticks;     // so a deletion ends it, once its caller has gone
  bool deletes, forks;
} SessionCallKind;

struct SessionCall {
  Job job;
  Request request;
  const SessionCallKind *kind;
  FieldList *fields;    // NULL unless they were chosen
  bool cut_short;       // it has taken ticks, which stay if it fails
  uint64_t whole_until; // in the loop's milliseconds
  size_t charged;       // for its reply
};

// The job, not yet submitted. With no memory, it ends the call and returns NULL.
SessionCall *session_call_prepare(const Request *request, const SessionCallKind *kind);
// Submits it to the session that the parameter "session" names.
void session_call_start(const Request *request, const SessionCallKind *kind);

static inline const Request *request_of(const Job *job) {
  return &((const SessionCall *)job)->request;
}

static inline JsonWriter *result_of(const Job *job) {
  return rpc_result(request_of(job)->call);
}

// The session's past so far, to be replayed in the caller's memory.
static inline bool session_call_open_history(Job *job, History *history) {
  return session_open_history(job->session, history, &request_of(job)->account->models,
                              &job->error);
}

// Reads the parameter "fields", as fields_choose does.
bool session_call_choose_fields(Job *job, const char *const *own);
bool session_call_choose_fields_in(Job *job, FieldScope scope, const char *const *own);
// Goes before that one, on the loop. It checks paths into a rule's state against the present rule.
bool session_call_check_paths(Job *job);
// Reads the parameter "action", which is given exactly when the controller takes one, unless it is
// `optional`.
bool session_call_read_action(Job *job, bool optional, Action *action);
// Its two halves, which groups share.
bool action_check_presence(const Simulation *simulation, const cJSON *given, bool optional,
                           const char *field, Error *error);
