// Runs a plan on a scheduler's workers, for the command line and the daemon alike. Every condition
// is checked before any trial runs, and only workers touch the disk. All of this is for the loop's
// thread.
#pragma once

#include "experiments/plan.h"
#include "scheduler/scheduler.h"
#include "sessions/budget.h"

typedef struct Runner Runner;

typedef struct {
  int64_t done, total;
  double fraction; // with each trial weighed by its expected time
  int64_t bytes;   // of its rows
} RunProgress;

typedef struct {
  const char *folder; // NULL to check the plan and no more
  Shard shard;
  bool overwrite;
  Simd simd;
  size_t threads;
  int64_t user;
  bool among_sessions; // keep each task short
  Budget *budget;      // that its memory and its plan's come out of, or NULL

  void *context;
  // First once the plan is found valid and the folder is the runner's, and then as trials are kept.
  void (*progressed)(void *context, RunProgress progress);
  // `error` is NULL if it finished or was stopped. The runner is gone by now.
  void (*ended)(void *context, bool finished, const Error *error);
} RunOptions;

// The plan and the folder's name must outlive the runner.
Runner *runner_start(Scheduler *scheduler, const Plan *plan, RunOptions options, Error *error);
// Ends it soon, so that another runner can take it up.
void runner_stop(Runner *runner);
// Its time and memory are another user's from now on, even past their quota.
void runner_hand_over(Runner *runner, int64_t user, Budget *budget);
