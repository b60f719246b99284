// Worker threads beside a libuv loop. CPU time is shared equally between users, and within a user's
// share by priority. Tasks are not interrupted, so each should take about SLICE_NANOSECONDS.
#pragma once

#include "base/error.h"
#include "scheduler/scratch.h"

#include <stdint.h>
#include <uv.h>

enum { SLICE_NANOSECONDS = 1000000 };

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
  void (*work)(Task *task, Scratch *scratch); // on a worker
  void (*done)(Task *task);                   // then on the loop, where it may be submitted again
  Priority priority;
  int64_t user;

  // The scheduler's own.
  Task *prev, *next;
  struct UserQueues *waiting_in;
};

// The struct that holds `pointer` as its `member`.
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

Scheduler *scheduler_start(uv_loop_t *loop, size_t threads, Error *error);
// The loop stays alive while any task is submitted and not done.
void scheduler_submit(Scheduler *scheduler, Task *task);
// Takes back a task that has not begun, in which case its `done` does not run.
bool scheduler_recall(Scheduler *scheduler, Task *task);
// The nanoseconds that workers have given the user.
uint64_t scheduler_spent(Scheduler *scheduler, int64_t user);
bool scheduler_is_idle(const Scheduler *scheduler);
// When idle: joins the workers, and frees the scheduler when the loop next runs.
void scheduler_stop(Scheduler *scheduler);
