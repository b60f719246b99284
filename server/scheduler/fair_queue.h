// Which waiting task runs next. This is start-time fair queueing at two levels: the user who has
// had the least time goes next, with the priority that has had the least. Time is measured, never
// estimated, and a task's time counts while it is still running. The scheduler's lock guards all
// of this.
#pragma once

#include "scheduler/scheduler.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct UserQueues {
  int64_t user;
  uint64_t spent; // nanoseconds
  uint64_t used;  // the same, but it also jumps over time that the user did not ask for
  struct {
    Task *tasks;
    uint64_t used;
  } queues[PRIORITY_COUNT];
  uint64_t queue_clock; // `used` of the queue last served
  size_t waiting, running;
  uint64_t sum_of_starts;         // of the tasks that are running
  size_t outstanding;             // submitted and not yet done; for the loop thread alone
  struct UserQueues *prev, *next; // among those with tasks waiting
  UT_hash_handle hh;
} UserQueues;

// It starts as zeros.
typedef struct {
  UserQueues *by_user, *waiting;
  UserQueues spare; // for users whose own queues could not be allocated
  uint64_t clock;   // `used` of the user last served
} FairQueue;

UserQueues *fair_queue_of_user(FairQueue *all, int64_t user);
// Puts the task in task->queues.
void fair_queue_add(FairQueue *all, Task *task);
void fair_queue_remove(FairQueue *all, Task *task);
// Takes out the next task, which counts as running from `now`. NULL if none is waiting.
Task *fair_queue_start_next(FairQueue *all, uint64_t now);
void fair_queue_finish(Task *task, uint64_t began, uint64_t now);
void fair_queue_charge(UserQueues *queues, uint64_t nanoseconds);
// Whether others are waiting, and this user would go before them all if they had a task waiting.
bool fair_queue_is_owed(const FairQueue *all, const UserQueues *queues, uint64_t now);
void fair_queue_clear(FairQueue *all);
