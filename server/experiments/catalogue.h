// The daemon's experiments. Each has a folder like that of `hebbd run`, and goes on from there
// after a restart. For the loop thread, except where it says otherwise.
#pragma once

#include "experiments/files.h"
#include "experiments/runner.h"
#include "sessions/account.h"

enum {
  EXPERIMENTS_MAX = 10000,
  EXPERIMENTS_RUNNING_MAX = 16,   // for each user
  EXPERIMENT_ROWS_MAX = 10000000, // past which it must keep summaries only
};

typedef enum {
  EXPERIMENT_RUNNING,
  EXPERIMENT_FINISHED,
  EXPERIMENT_CANCELLED,
  EXPERIMENT_FAILED, // never stored, so a restart tries again
} ExperimentState;

typedef struct Experiment Experiment;

// Waits for a change to be on disk. `experiment` is NULL if it is gone.
typedef struct Waiter {
  void (*wake)(struct Waiter *waiter, const Experiment *experiment, const Error *error);
  struct Waiter *next;
} Waiter;

typedef struct {
  Scheduler *scheduler;
  Accounts *accounts; // it keeps their experiments' count, bytes on disk and memory up to date
  size_t threads;
  Simd simd;

  char *folder;      // constant once started, so any thread may read it
  Experiment *by_id; // in the order that they came
  int64_t last_id;
  bool stopping;
} Catalogue;

// What is kept of an experiment beside its results.
typedef struct {
  int64_t owner;
  char name[4 * 200 + 1];
  char world[32];
  uint64_t seed;
  ExperimentState state;
  RunProgress progress;
} Entry;

struct Experiment {
  int64_t id;
  Entry entry;
  Error error; // why it failed

  // The catalogue's own.
  Catalogue *catalogue;
  char *folder;
  Plan *plan;
  Runner *runner;
  Account *account; // that it counts against, until it is doomed
  int64_t bytes_beside_rows, bytes_counted;
  bool stored, changed, doomed;
  struct Chore *chore;
  Waiter *waiters;
  UT_hash_handle hh;
};

// Fill in the members up to `simd` first. It reads the disk, so call it before the loop runs.
bool catalogue_start(Catalogue *catalogue, const char *data_folder, Error *error);
// Leaves each run ready to go on, by the time that the scheduler is idle.
void catalogue_stop(Catalogue *catalogue);
// After that.
void catalogue_clear(Catalogue *catalogue);

// Takes `plan` over. The waiter wakes once it is checked and stored, or with why it was refused.
void catalogue_add(Catalogue *catalogue, Plan *plan, const Account *owner, Waiter *waiter);
Experiment *catalogue_find(const Catalogue *catalogue, int64_t id); // NULL if there is none
// The one after `experiment`, or the newest for NULL; NULL past the last.
Experiment *catalogue_next(const Catalogue *catalogue, const Experiment *experiment);
// `waiter` may be NULL.
void catalogue_cancel(Experiment *experiment, Waiter *waiter);
void catalogue_delete(Experiment *experiment, Waiter *waiter);
void catalogue_hand_over(Experiment *experiment, int64_t heir, Waiter *waiter);

// The members of an ExperimentStatus, but for its owner.
void experiment_write_status(JsonWriter *writer, const Experiment *experiment);

// These are for any thread. A copy taken while experiments run goes on as they would after a crash.
Path catalogue_folder_of(const Catalogue *catalogue, int64_t id);
bool catalogue_back_up(const char *data_folder, const char *copy_folder, Error *error);
