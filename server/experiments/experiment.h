// One of the daemon's experiments, from its start to its deletion. For the loop thread.
#pragma once

#include "experiments/runner.h"
#include "sessions/account.h"

typedef enum {
  EXPERIMENT_RUNNING,
  EXPERIMENT_FINISHED,
  EXPERIMENT_CANCELLED,
  EXPERIMENT_FAILED, // never stored, so a restart tries again
} ExperimentState;

typedef struct Catalogue Catalogue;
typedef struct Experiment Experiment;

// Waits for a change to be on disk. `experiment` is NULL if it is gone.
typedef struct Waiter {
  void (*wake)(struct Waiter *waiter, const Experiment *experiment, const Error *error);
  struct Waiter *next;
} Waiter;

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

  // Its own, and its catalogue's.
  Catalogue *catalogue;
  char *folder;
  Plan *plan;
  Runner *runner;
  Account *account; // that it counts against, until its deletion begins
  Account *owner_on_disk;
  int64_t bytes_beside_rows, bytes_counted;
  bool stored, changed, deleting;
  struct FolderTask *folder_task;
  Waiter *waiters;
  UT_hash_handle hh;
};

// Puts it in the catalogue, where one of the next two must follow. NULL when out of memory.
Experiment *experiment_create(Catalogue *catalogue, int64_t id, const Entry *entry);
// A new one, which takes `plan` over.
void experiment_begin(Experiment *experiment, Plan *plan, Waiter *waiter);
// One that is in its folder already. This reads the disk.
void experiment_take_up(Experiment *experiment);
void experiment_free(Experiment *experiment);

// `waiter` may be NULL.
void experiment_cancel(Experiment *experiment, Waiter *waiter);
void experiment_delete(Experiment *experiment, Waiter *waiter);
void experiment_hand_over(Experiment *experiment, Account *heir, Waiter *waiter);

// The members of an ExperimentStatus, but for its owner.
void experiment_write_status(JsonWriter *writer, const Experiment *experiment);
