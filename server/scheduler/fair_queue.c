#include "scheduler/fair_queue.h"

#include <assert.h>
#include <stdlib.h>
#include <utlist.h>

// How far a user who keeps asking for time may fall behind the others, and later catch up.
enum { CREDIT_NANOSECONDS = 20 * SLICE_NANOSECONDS };

static uint64_t later(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static uint64_t used_by(const UserQueues *queues, uint64_t now) {
  return queues->used + queues->running * now - queues->sum_of_starts;
}

UserQueues *fair_queue_of_user(FairQueue *all, int64_t user) {
  UserQueues *queues = NULL;
  HASH_FIND(hh, all->by_user, &user, sizeof user, queues);
  if (queues) {
    return queues;
  }
  queues = calloc(1, sizeof *queues);
  if (!queues) {
    return &all->spare;
  }
  queues->user = user;
  HASH_ADD(hh, all->by_user, user, sizeof user, queues);
  if (!queues->hh.tbl) {
    free(queues);
    return &all->spare;
  }
  return queues;
}

void fair_queue_add(FairQueue *all, Task *task) {
  assert(!task->is_waiting);
  UserQueues *queues = task->queues;
  // Time that a user did not ask for is not saved up.
  uint64_t credit = queues->outstanding > 0 ? CREDIT_NANOSECONDS : 0;
  if (queues->running == 0 && queues->used + credit < all->clock) {
    queues->used = all->clock - credit;
  }
  uint64_t *used_at_priority = &queues->queues[task->priority].used;
  *used_at_priority = later(*used_at_priority, queues->queue_clock);

  DL_APPEND(queues->queues[task->priority].tasks, task);
  if (queues->waiting++ == 0) {
    DL_APPEND(all->waiting, queues);
  }
  task->is_waiting = true;
}

void fair_queue_remove(FairQueue *all, Task *task) {
  assert(task->is_waiting);
  UserQueues *queues = task->queues;
  DL_DELETE(queues->queues[task->priority].tasks, task);
  if (--queues->waiting == 0) {
    DL_DELETE(all->waiting, queues);
  }
  task->is_waiting = false;
}

static UserQueues *least_served(const FairQueue *all, uint64_t now) {
  UserQueues *least = all->waiting;
  for (UserQueues *other = least; other; other = other->next) {
    if (used_by(other, now) < used_by(least, now)) {
      least = other;
    }
  }
  return least;
}

Task *fair_queue_start_next(FairQueue *all, uint64_t now) {
  UserQueues *queues = least_served(all, now);
  if (!queues) {
    return NULL;
  }
  Task *task = NULL;
  for (Priority priority = 0; priority < PRIORITY_COUNT; priority++) {
    if (queues->queues[priority].tasks &&
        (!task || queues->queues[priority].used < queues->queue_clock)) {
      task = queues->queues[priority].tasks;
      queues->queue_clock = queues->queues[priority].used;
    }
  }
  assert(task);
  all->clock = used_by(queues, now);
  fair_queue_remove(all, task);
  queues->running++;
  queues->sum_of_starts += now;
  return task;
}

void fair_queue_charge(UserQueues *queues, uint64_t nanoseconds) {
  queues->used += nanoseconds;
  queues->spent += nanoseconds;
}

void fair_queue_finish(Task *task, uint64_t began, uint64_t now) {
  UserQueues *queues = task->queues;
  assert(queues->running > 0);
  queues->running--;
  queues->sum_of_starts -= began;
  fair_queue_charge(queues, now - began);
  queues->queues[task->priority].used += (now - began) << (2 * task->priority);
}

bool fair_queue_is_owed(const FairQueue *all, const UserQueues *queues, uint64_t now) {
  if (queues->waiting > 0) {
    return false;
  }
  const UserQueues *next = least_served(all, now);
  return next && used_by(queues, now) < used_by(next, now);
}

void fair_queue_clear(FairQueue *all) {
  UserQueues *queues = all->by_user;
  HASH_CLEAR(hh, all->by_user);
  while (queues) {
    UserQueues *next = queues->hh.next;
    free(queues);
    queues = next;
  }
}
