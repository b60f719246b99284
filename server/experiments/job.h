// Runs a plan on a scheduler's workers, for the command line and the daemon alike. Every condition
// is checked before any trial runs, and only workers touch the disk. All of this is for the loop's
// thread.
#pragma once

#include "experiments/plan.h"
#include "scheduler/scheduler.h"

typedef struct Job Job;

typedef struct {
  int64_t done, total;
  double fraction; // with each trial weighed by its expected time
} JobProgress;

typedef struct {
  const char *folder; // NULL to check the plan and no more
  Shard shard;
  bool overwrite;
  Simd simd;
  size_t threads;
  int64_t user;
  bool among_sessions; // keep each task short, at some cost in speed

  void *context;
  // The plan is sound, and the folder is the job's.
  void (*began)(void *context, JobProgress progress);
  // `error` is NULL if it finished or was stopped. The job is gone by now.
  void (*ended)(void *context, JobProgress progress, bool finished, const Error *error);
} JobOptions;

// The plan and the folder's name must outlive the job. NULL when out of memory.
Job *job_start(Scheduler *scheduler, const Plan *plan, JobOptions options);
// Ends it soon, so that another job can take it up.
void job_stop(Job *job);
JobProgress job_progress(const Job *job);
