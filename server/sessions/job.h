// Whatever is done to a session is a job. A session runs its jobs one at a time, in the order that
// they came, and is the running job's alone: on the loop, or on a worker while it computes.
//
// A job moves in stages. Each is called on the loop, and ends by calling exactly one of
// job_compute, job_save, job_succeed and job_fail, at once or when something else has happened.
#pragma once

#include "base/error.h"
#include "scheduler/scheduler.h"
#include "sessions/effort.h"
#include "store/session_rows.h"

typedef struct Session Session;
typedef struct Job Job;

typedef void JobStage(Job *job);
// Called again while it is unfinished, each time with a fresh effort. It fails in job->error.
typedef Work JobWork(Job *job, Effort *effort);

// Past this many waiting on one session, a job is refused.
enum { SESSION_JOBS_MAX = 4096 };

struct Job {
  JobStage *begin;
  // Called once, last, with NULL on success. The job's memory is its owner's again.
  void (*end)(Job *job, const Error *error);
  // Both are optional, and fail in job->error. The first is asked as soon as the session's row is
  // known, and again before the job begins; the second between slices.
  bool (*may_begin)(Job *job, const SessionRow *row);
  bool (*may_go_on)(Job *job);
  Priority priority;
  int64_t user;
  bool row_only;         // can begin without the simulation, which may be beyond loading
  double loop_allowance; // optional: work that costs no more than this runs on the loop too

  Session *session;
  Error error;

  // The session's own.
  JobWork *work;
  JobStage *then;
  Job *prev, *next;
};

static inline bool job_may_begin(Job *job, const SessionRow *row) {
  return !job->may_begin || job->may_begin(job, row);
}

void session_submit(Session *session, Job *job);

// Runs `work` right here if `cost` (nanoseconds) is less than a hop to a worker; else in slices on
// workers. Work that may touch the disk costs INFINITY.
void job_compute(Job *job, double cost, JobWork *work, JobStage *then);
// Goes on once all of the session so far is on disk; at once for a temporary one.
void job_save(Job *job, JobStage *then);
void job_succeed(Job *job);
// With job->error.
void job_fail(Job *job);
