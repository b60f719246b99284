#include "scheduler/scheduler.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

// Start-time fair queueing, at two levels: the user who has had the least time goes next, with the
// priority that has had the least. Time not asked for is not saved up.
typedef struct UserQueues {
  int64_t user;
  uint64_t used, spent; // the first also jumps over time not asked for
  struct {
    Task *tasks;
    uint64_t used;
  } queues[PRIORITY_COUNT];
  uint64_t queue_clock; // `used` of the queue last served
  size_t waiting;
  struct UserQueues *prev, *next; // among those with tasks waiting
  UT_hash_handle hh;
} UserQueues;

struct Scheduler {
  uv_mutex_t lock;
  uv_cond_t work_waits;
  UserQueues *by_user, *waiting;
  UserQueues spare; // for users whose own share could not be allocated
  uint64_t clock;   // `used` of the share last served
  Task *finished;
  bool stopping;

  // Not a uv_async_t: in libuv 1.44 the loop spins while a sender that it has preempted is stuck.
  int bell;
  uv_poll_t wakeup;
  size_t outstanding;
  size_t thread_count;
  uv_thread_t threads[];
};

// Kernels keep blocks of samples on the stack, and libuv's default follows ulimit.
static const uv_thread_options_t thread_options = {UV_THREAD_HAS_STACK_SIZE, 8 << 20};

static uint64_t later(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static UserQueues *find_share(const Scheduler *scheduler, int64_t user) {
  UserQueues *share = NULL;
  HASH_FIND(hh, scheduler->by_user, &user, sizeof user, share);
  return share;
}

static UserQueues *share_of(Scheduler *scheduler, int64_t user) {
  UserQueues *share = find_share(scheduler, user);
  if (!share && (share = calloc(1, sizeof *share))) {
    share->user = user;
    HASH_ADD(hh, scheduler->by_user, user, sizeof user, share);
    if (!share->hh.tbl) {
      free(share);
      share = NULL;
    }
  }
  return share ? share : &scheduler->spare;
}

static void dequeue(Scheduler *scheduler, Task *task) {
  UserQueues *share = task->waiting_in;
  DL_DELETE(share->queues[task->priority].tasks, task);
  if (--share->waiting == 0) {
    DL_DELETE(scheduler->waiting, share);
  }
  task->waiting_in = NULL;
}

static Task *choose_task(Scheduler *scheduler) {
  UserQueues *share = scheduler->waiting;
  for (UserQueues *other = share; other; other = other->next) {
    share = other->used < share->used ? other : share;
  }
  if (!share) {
    return NULL;
  }
  Task *task = NULL;
  for (Priority priority = 0; priority < PRIORITY_COUNT; priority++) {
    if (share->queues[priority].tasks &&
        (!task || share->queues[priority].used < share->queue_clock)) {
      task = share->queues[priority].tasks;
      share->queue_clock = share->queues[priority].used;
    }
  }
  scheduler->clock = share->used;
  return task;
}

static void work_until_stopped(void *argument) {
  Scheduler *scheduler = argument;
  Scratch scratch = {0};
  uv_mutex_lock(&scheduler->lock);
  while (!scheduler->stopping) {
    Task *task = choose_task(scheduler);
    if (!task) {
      uv_cond_wait(&scheduler->work_waits, &scheduler->lock);
      continue;
    }
    UserQueues *share = task->waiting_in;
    dequeue(scheduler, task);
    uv_mutex_unlock(&scheduler->lock);

    uint64_t began = uv_hrtime();
    task->work(task, &scratch);
    uint64_t took = uv_hrtime() - began;

    uv_mutex_lock(&scheduler->lock);
    share->used += took;
    share->spent += took;
    share->queues[task->priority].used += took << (2 * task->priority);
    bool is_news = !scheduler->finished;
    bool has_more = scheduler->waiting != NULL;
    DL_APPEND(scheduler->finished, task);
    uv_mutex_unlock(&scheduler->lock);
    if (is_news) {
      eventfd_write(scheduler->bell, 1);
    }
    if (has_more) {
      sched_yield(); // or with every core busy, the loop thread would wait out our turn
    }
    uv_mutex_lock(&scheduler->lock);
  }
  uv_mutex_unlock(&scheduler->lock);
  scratch_free(&scratch);
}

static void count_settled(Scheduler *scheduler) {
  if (--scheduler->outstanding == 0) {
    uv_unref((uv_handle_t *)&scheduler->wakeup);
  }
}

static void report_finished(uv_poll_t *wakeup, int status, int events) {
  (void)status, (void)events;
  Scheduler *scheduler = CONTAINER_OF(wakeup, Scheduler, wakeup);
  eventfd_read(scheduler->bell, &(eventfd_t){0});
  uv_mutex_lock(&scheduler->lock);
  Task *task = scheduler->finished;
  scheduler->finished = NULL;
  uv_mutex_unlock(&scheduler->lock);
  while (task) {
    Task *next = task->next;
    count_settled(scheduler);
    task->done(task);
    task = next;
  }
}

Scheduler *scheduler_start(uv_loop_t *loop, size_t threads, Error *error) {
  Scheduler *scheduler = calloc(1, sizeof *scheduler + threads * sizeof(uv_thread_t));
  int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (!scheduler || bell < 0 || uv_mutex_init(&scheduler->lock) ||
      uv_cond_init(&scheduler->work_waits) || uv_poll_init(loop, &scheduler->wakeup, bell)) {
    if (bell >= 0) {
      close(bell);
    }
    free(scheduler);
    error_set(error, ERROR_LIMIT, "", "cannot start workers: out of memory or descriptors");
    return NULL;
  }
  scheduler->bell = bell;
  uv_poll_start(&scheduler->wakeup, UV_READABLE, report_finished);
  uv_unref((uv_handle_t *)&scheduler->wakeup);
  for (; scheduler->thread_count < threads; scheduler->thread_count++) {
    int status = uv_thread_create_ex(&scheduler->threads[scheduler->thread_count], &thread_options,
                                     work_until_stopped, scheduler);
    if (status != 0) {
      error_set(error, ERROR_LIMIT, "", "cannot start a worker: %s", uv_strerror(status));
      scheduler_stop(scheduler);
      return NULL;
    }
  }
  return scheduler;
}

void scheduler_submit(Scheduler *scheduler, Task *task) {
  scheduler->outstanding++;
  uv_ref((uv_handle_t *)&scheduler->wakeup);

  uv_mutex_lock(&scheduler->lock);
  UserQueues *share = share_of(scheduler, task->user);
  share->used = later(share->used, scheduler->clock);
  share->queues[task->priority].used =
      later(share->queues[task->priority].used, share->queue_clock);
  DL_APPEND(share->queues[task->priority].tasks, task);
  if (share->waiting++ == 0) {
    DL_APPEND(scheduler->waiting, share);
  }
  task->waiting_in = share;
  uv_mutex_unlock(&scheduler->lock);
  uv_cond_signal(&scheduler->work_waits);
}

bool scheduler_recall(Scheduler *scheduler, Task *task) {
  uv_mutex_lock(&scheduler->lock);
  bool waiting = task->waiting_in != NULL;
  if (waiting) {
    dequeue(scheduler, task);
  }
  uv_mutex_unlock(&scheduler->lock);
  if (waiting) {
    count_settled(scheduler);
  }
  return waiting;
}

uint64_t scheduler_spent(Scheduler *scheduler, int64_t user) {
  uv_mutex_lock(&scheduler->lock);
  const UserQueues *share = find_share(scheduler, user);
  uint64_t spent = share ? share->spent : 0;
  uv_mutex_unlock(&scheduler->lock);
  return spent;
}

bool scheduler_is_idle(const Scheduler *scheduler) {
  return scheduler->outstanding == 0;
}

static void free_scheduler(uv_handle_t *wakeup) {
  Scheduler *scheduler = CONTAINER_OF(wakeup, Scheduler, wakeup);
  UserQueues *share = scheduler->by_user;
  HASH_CLEAR(hh, scheduler->by_user);
  while (share) {
    UserQueues *next = share->hh.next;
    free(share);
    share = next;
  }
  close(scheduler->bell);
  uv_cond_destroy(&scheduler->work_waits);
  uv_mutex_destroy(&scheduler->lock);
  free(scheduler);
}

void scheduler_stop(Scheduler *scheduler) {
  uv_mutex_lock(&scheduler->lock);
  scheduler->stopping = true;
  uv_mutex_unlock(&scheduler->lock);
  uv_cond_broadcast(&scheduler->work_waits);
  for (size_t i = 0; i < scheduler->thread_count; i++) {
    uv_thread_join(&scheduler->threads[i]);
  }
  uv_close((uv_handle_t *)&scheduler->wakeup, free_scheduler);
}
