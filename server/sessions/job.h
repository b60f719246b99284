// Whatever is done to a session is a job. One job at a time has the session, so nothing in a
// simulation needs a lock. The job uses it on the loop, or on a worker while it computes. turns.h
// says which job is next.
//
// A job moves in stages. Each is called on the loop, and ends by calling exactly one of the
// functions at the end of this file, at once or when something else has happened.
#pragma once

#include "scheduler/scheduler.h"
#include "sessions/simulation.h"
#include "store/session_rows.h"

typedef struct Session Session;
typedef struct Job Job;

typedef void JobStage(Job *job);
// Called again while it is unfinished, each time with a fresh time budget. It fails in job->error.
typedef Work JobWork(Job *job, TimeBudget *time_budget);

// Past this many waiting on one session, a job is refused.
enum { SESSION_JOBS_MAX = 4096 };
// Neither the disk nor a shutdown cuts off a job that has had less time than this.
enum { JOB_WHOLE_MILLISECONDS = 1000 };

typedef enum {
  JOB_DELETES, // it waits until all before it have ended, and nothing passes it
  JOB_CHANGES, // such jobs take effect one after another, in the order that they came
  JOB_READS,   // it may go between the slices of another caller's change
} JobEffect;

// turns.h draws these.
typedef enum { TURN_BEHIND, TURN_AWAITED, TURN_HELD, TURN_LENT, TURN_ASIDE } JobTurn;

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
  // One caller's jobs keep their order. With none, no job passes this one, or comes in between.
  const void *caller;
  JobEffect effect;
  // It needs only the session's row, so it begins even if the simulation cannot be loaded. A
  // deletion always does.
  bool skips_loading;
  bool forks;     // so the changes before it matter, even if a deletion follows it
  bool for_group; // it is a member's part in a GroupJob

  Session *session;
  Error error;

  // The session's own.
  JobTurn turn;
  uint64_t ticket; // of the jobs that could have the session, the lowest gets it
  Job *follower;   // its caller's next
  Simulation copy; // that it took aside
  JobWork *work;
  JobStage *then;
  Work verdict;
  Task task;
  Job *prev, *next;
};

static inline bool job_may_begin(Job *job, const SessionRow *row) {
  return !job->may_begin || job->may_begin(job, row);
}

void session_submit(Session *session, Job *job);

// The simulation as it stands, or as it stood when the job took a copy aside.
const Simulation *job_simulation(const Job *job);
// The same to keep, which can be had once.
bool job_take_simulation(Job *job, Simulation *simulation);

// Runs `work` right here if `cost` (nanoseconds) is less than a hop to a worker; else in slices on
// workers. Work that may touch the disk costs INFINITY.
void job_compute(Job *job, double cost, JobWork *work, JobStage *then);
// Gives the session up for good, and runs `work` on workers while others have it.
void job_compute_aside(Job *job, JobWork *work, JobStage *then);
// For work that needs only job_simulation: on the loop, or else aside if a copy is cheap.
void job_read(Job *job, double cost, JobWork *work, JobStage *then);
// Goes on once all of the session so far is on disk; at once for a temporary one.
void job_save(Job *job, JobStage *then);
void job_succeed(Job *job);
// With job->error.
void job_fail(Job *job);
