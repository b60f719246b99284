#include "scheduler/scheduler.h"

#include "scheduler/fair_queue.h"

#include <assert.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <utlist.h>

struct Scheduler {
  // Guarded by the lock.
  uv_mutex_t lock;
  uv_cond_t work_waits, report_ended;
  FairQueue queue;
  Task *finished;
  uint64_t finished_count, reported_count; // of all tasks so far
  bool stopping;

  // Not a uv_async_t: in libuv 1.44 the loop spins while a sender that it has preempted is stuck.
  int event_fd;

  // The loop thread's.
  uv_poll_t wakeup;
  size_t outstanding;
  size_t thread_count;
  uv_thread_t threads[];
};

// Kernels keep blocks of samples on the stack, and libuv's default follows ulimit.
static const uv_thread_options_t thread_options = {UV_THREAD_HAS_STACK_SIZE, 8 << 20};

static _Thread_local bool is_worker;

bool on_loop_thread(void) {
  return !is_worker;
}

// A user with one session has no task waiting until the loop has seen the last one end. If the
// worker took another user's long task meanwhile, this user would lose every such race, however far
// behind they were. So the worker waits for the loop, at this user's expense.
static void wait_for_next_task(Scheduler *scheduler, UserQueues *queues, uint64_t finish_number) {
  uint64_t began = uv_hrtime();
  while (scheduler->reported_count < finish_number) {
    if (uv_cond_timedwait(&scheduler->report_ended, &scheduler->lock,
                          2 * (uint64_t)SLICE_NANOSECONDS)) {
      break;
    }
  }
  queues->used += uv_hrtime() - began;
}

// The lock is held on entry and on return.
static void run_task(Scheduler *scheduler, Task *task, uint64_t began, Scratch *scratch) {
  uv_mutex_unlock(&scheduler->lock);
  TimeBudget time_budget = time_budget_of_slice(scratch, began);
  task->verdict = task->work(task, &time_budget, task->error);

  uv_mutex_lock(&scheduler->lock);
  uint64_t now = uv_hrtime();
  UserQueues *queues = task->queues;
  fair_queue_finish(task, began, now);
  bool must_wake_loop = !scheduler->finished;
  bool has_more = scheduler->queue.waiting != NULL;
  bool is_owed = fair_queue_is_owed(&scheduler->queue, queues, now);
  uint64_t finish_number = ++scheduler->finished_count;
  DL_APPEND(scheduler->finished, task);
  uv_mutex_unlock(&scheduler->lock);

  if (must_wake_loop) {
    eventfd_write(scheduler->event_fd, 1);
  }
  if (has_more && !is_owed) {
    sched_yield(); // with every core busy, the loop thread would otherwise wait for our next task
  }
  uv_mutex_lock(&scheduler->lock);
  if (is_owed) {
    wait_for_next_task(scheduler, queues, finish_number);
  }
}

static void work_until_stopped(void *argument) {
  Scheduler *scheduler = argument;
  Scratch scratch = {0};
  is_worker = true;
  uv_mutex_lock(&scheduler->lock);
  while (!scheduler->stopping) {
    uint64_t now = uv_hrtime();
    Task *task = fair_queue_start_next(&scheduler->queue, now);
    if (task) {
      run_task(scheduler, task, now, &scratch);
    } else {
      uv_cond_wait(&scheduler->work_waits, &scheduler->lock);
    }
  }
  uv_mutex_unlock(&scheduler->lock);
  scratch_free(&scratch);
}

static void report(Scheduler *scheduler, Task *task) {
  UserQueues *queues = task->queues;
  if (--scheduler->outstanding == 0) {
    uv_unref((uv_handle_t *)&scheduler->wakeup);
  }
  if (task->verdict == WORK_DONE) {
    task->done(task, NULL);
  } else if (task->verdict == WORK_FAILED ||
             (task->may_go_on && !task->may_go_on(task, task->error))) {
    assert(task->error);
    task->done(task, task->error);
  } else {
    scheduler_submit(scheduler, task);
  }
  queues->outstanding--; // only now, so that a user whose `done` submits more has never been idle
}

static void report_finished(uv_poll_t *wakeup, int status, int events) {
  (void)status, (void)events;
  Scheduler *scheduler = CONTAINER_OF(wakeup, Scheduler, wakeup);
  eventfd_read(scheduler->event_fd, &(eventfd_t){0});
  uv_mutex_lock(&scheduler->lock);
  Task *task = scheduler->finished;
  uint64_t finished_count = scheduler->finished_count;
  scheduler->finished = NULL;
  uv_mutex_unlock(&scheduler->lock);
  while (task) {
    Task *next = task->next;
    report(scheduler, task);
    task = next;
  }
  uv_mutex_lock(&scheduler->lock);
  scheduler->reported_count = finished_count;
  uv_mutex_unlock(&scheduler->lock);
  uv_cond_broadcast(&scheduler->report_ended);
}

Scheduler *scheduler_start(uv_loop_t *loop, size_t threads, Error *error) {
  Scheduler *scheduler = calloc(1, sizeof *scheduler + threads * sizeof(uv_thread_t));
  int event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (!scheduler || event_fd < 0 || uv_mutex_init(&scheduler->lock) ||
      uv_cond_init(&scheduler->work_waits) || uv_cond_init(&scheduler->report_ended) ||
      uv_poll_init(loop, &scheduler->wakeup, event_fd)) {
    if (event_fd >= 0) {
      close(event_fd);
    }
    free(scheduler);
    error_set(error, ERROR_LIMIT, "",
              "cannot start workers: out of memory, or too many open files");
    return NULL;
  }
  scheduler->event_fd = event_fd;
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
  assert(on_loop_thread());
  scheduler->outstanding++;
  uv_ref((uv_handle_t *)&scheduler->wakeup);

  uv_mutex_lock(&scheduler->lock);
  task->queues = fair_queue_of_user(&scheduler->queue, task->user);
  fair_queue_add(&scheduler->queue, task);
  task->queues->outstanding++;
  uv_mutex_unlock(&scheduler->lock);
  uv_cond_signal(&scheduler->work_waits);
}

void scheduler_hurry(Scheduler *scheduler, Task *task, Priority priority) {
  assert(on_loop_thread());
  uv_mutex_lock(&scheduler->lock);
  if (task->is_waiting && priority < task->priority) {
    fair_queue_remove(&scheduler->queue, task);
    task->priority = priority;
    fair_queue_add(&scheduler->queue, task);
  }
  uv_mutex_unlock(&scheduler->lock);
}

void scheduler_charge(Scheduler *scheduler, int64_t user, uint64_t nanoseconds) {
  uv_mutex_lock(&scheduler->lock);
  fair_queue_charge(fair_queue_of_user(&scheduler->queue, user), nanoseconds);
  uv_mutex_unlock(&scheduler->lock);
}

uint64_t scheduler_spent(Scheduler *scheduler, int64_t user) {
  uv_mutex_lock(&scheduler->lock);
  uint64_t spent = fair_queue_of_user(&scheduler->queue, user)->spent;
  uv_mutex_unlock(&scheduler->lock);
  return spent;
}

size_t scheduler_thread_count(const Scheduler *scheduler) {
  return scheduler->thread_count;
}

bool scheduler_is_idle(const Scheduler *scheduler) {
  return scheduler->outstanding == 0;
}

static void free_scheduler(uv_handle_t *wakeup) {
  Scheduler *scheduler = CONTAINER_OF(wakeup, Scheduler, wakeup);
  fair_queue_clear(&scheduler->queue);
  close(scheduler->event_fd);
  uv_cond_destroy(&scheduler->work_waits);
  uv_cond_destroy(&scheduler->report_ended);
  uv_mutex_destroy(&scheduler->lock);
  free(scheduler);
}

void scheduler_stop(Scheduler *scheduler) {
  assert(scheduler_is_idle(scheduler));
  uv_mutex_lock(&scheduler->lock);
  scheduler->stopping = true;
  uv_mutex_unlock(&scheduler->lock);
  uv_cond_broadcast(&scheduler->work_waits);
  for (size_t i = 0; i < scheduler->thread_count; i++) {
    uv_thread_join(&scheduler->threads[i]);
  }
  uv_close((uv_handle_t *)&scheduler->wakeup, free_scheduler);
}
