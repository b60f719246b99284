// Worker threads beside a libuv loop, and the tasks that run on them. Workers' time is shared
// equally between users, and within a user's share by priority. All of this is for the loop thread.
//
//   submit ---> waiting ---> work, on a worker ---> finished ---> done, on the loop
//                  ^                                    |
//                  +---- unfinished, and may_go_on -----+
//
// From its submission until its `done`, whatever a task's `work` uses belongs to the worker.
#pragma once

#include "base/error.h"
#include "scheduler/time_budget.h"

#include <stdint.h>
#include <uv.h>

// Each gets a quarter of the time of the one before, so none starves.
typedef enum {
  PRIORITY_CALL,  // a client is waiting for the reply
  PRIORITY_RUN,   // a session that runs by itself
  PRIORITY_SWEEP, // an experiment's trials
  PRIORITY_COUNT,
} Priority;

typedef struct Scheduler Scheduler;
typedef struct Task Task;

// Embed it in the struct that the work needs.
struct Task {
  // It is not interrupted, so it should return WORK_UNFINISHED when its time budget is spent.
  Work (*work)(Task *task, TimeBudget *time_budget, Error *error);
  // With NULL on success. It may submit the task again, or free it.
  void (*done)(Task *task, const Error *error);
  Priority priority;
  int64_t user; // who is charged for the time
  Error *error; // where a failure is written; NULL if it cannot fail
  // Optional: asked on the loop between slices.
  bool (*may_go_on)(Task *task, Error *error);

  // The scheduler's own.
  Work verdict;
  bool is_waiting;
  struct UserQueues *queues;
  Task *prev, *next;
};

// The struct that holds `pointer` as its `member`.
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

// For assertions: false on any scheduler's worker.
bool on_loop_thread(void);

Scheduler *scheduler_start(uv_loop_t *loop, size_t threads, Error *error);
// The loop stays alive while any task is submitted and not done.
void scheduler_submit(Scheduler *scheduler, Task *task);
// Raises the priority of a task that is waiting for a worker, and leaves any other as it is.
void scheduler_hurry(Scheduler *scheduler, Task *task, Priority priority);
// Counts work that was done on the loop against the user's share.
void scheduler_charge(Scheduler *scheduler, int64_t user, uint64_t nanoseconds);
// The nanoseconds that the user has been charged.
uint64_t scheduler_spent(Scheduler *scheduler, int64_t user);
size_t scheduler_thread_count(const Scheduler *scheduler);
bool scheduler_is_idle(const Scheduler *scheduler);
// When idle: joins the workers, and frees the scheduler when the loop next runs.
void scheduler_stop(Scheduler *scheduler);
