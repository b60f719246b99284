// One of the daemon's experiments, from its start to its deletion. For the loop thread.
//
//                   its trials end
//   start -> RUNNING --------------> FINISHED
//             |  ^ |
//      cancel |  | | an error, or the disk quota
//             v  | v
//     CANCELLED -+- FAILED       resume leads from either back to RUNNING
//
// A call changes the state at once, and then waits while the runner and the folder catch up with
// it. If the folder cannot, the call fails and the state goes back to what a restart would find.
#pragma once

#include "experiments/entry.h"
#include "experiments/reader.h"
#include "sessions/account.h"

typedef struct Catalogue Catalogue;
typedef struct Experiment Experiment;

// What the experiments share. catalogue.h has its functions.
struct Catalogue {
  Scheduler *scheduler;
  Accounts *accounts; // it keeps their experiments' count, bytes on disk and memory up to date
  size_t threads;
  Simd simd;

  char *folder;
  Experiment *by_id; // in the order that they came
  Readers readers;
  int64_t last_id;
  bool stopping;
};

// Waits for a change to be on disk. `experiment` is NULL if it is gone.
typedef struct Waiter {
  void (*wake)(struct Waiter *waiter, const Experiment *experiment, const Error *error);
  struct Waiter *next;
} Waiter;

struct Experiment {
  int64_t id;
  Entry entry;
  Error error;  // why it failed
  bool damaged; // its entry cannot be read, so nothing is known of it and it can only be deleted

  // Its own, and its catalogue's.
  Catalogue *catalogue;
  char *folder;
  Plan *plan;
  Runner *runner;
  Account *account; // that it counts against, until it is being deleted
  int64_t bytes_beside_rows, bytes_counted;

  // What its entry on disk says, once it is `stored`.
  bool stored;
  Account *owner_on_disk;
  ExperimentState state_on_disk;

  // What is left to do.
  bool changed;    // write the entry
  bool deleting;   // remove the folder
  bool needs_plan; // read the plan from the folder, and start a runner
  bool starting;   // its runner has yet to check the plan and open the folder
  struct FolderTask *folder_task;
  Waiter *waiters;
  UT_hash_handle hh;
};

// Puts it in the catalogue, where one of the next three must follow. NULL when out of memory.
Experiment *experiment_create(Catalogue *catalogue, int64_t id, const Entry *entry);
// A new one, which takes `plan` over.
void experiment_begin(Experiment *experiment, Plan *plan, Waiter *waiter);
// One that is in its folder already. These two read the disk.
void experiment_load(Experiment *experiment);
void experiment_load_damaged(Experiment *experiment, const Error *error);
void experiment_free(Experiment *experiment);

// `waiter` may be NULL.
void experiment_cancel(Experiment *experiment, Waiter *waiter);
void experiment_resume(Experiment *experiment, Waiter *waiter);
void experiment_delete(Experiment *experiment, Waiter *waiter);
void experiment_hand_over(Experiment *experiment, Account *new_owner, Waiter *waiter);

// Whether it is cancelled or failed.
bool experiment_can_resume(const Experiment *experiment);
// The members of an ExperimentStatus, but for its owner.
void experiment_write_status(JsonWriter *writer, const Experiment *experiment);
