// The queue on a pretend clock, so that shares are exact whatever the machine is doing.
#include "scheduler/fair_queue.h"

#include "suite.h"

enum { WORKERS = 2, GREEDY_TASKS = 4, MODEST = 1, GREEDY = 2 };

static void submit(FairQueue *all, Task *task) {
  task->queues = fair_queue_of_user(all, task->user);
  fair_queue_add(all, task);
}

typedef struct {
  Task *task;
  uint64_t began, ends;
} Worker;

// As in the scheduler, a worker chooses its next task before the loop has resubmitted its last,
// unless that task's user is owed the turn.
static void finish_and_go_on(FairQueue *all, Worker *worker, uint64_t greedy_length) {
  Task *last = worker->task;
  uint64_t now = worker->ends;
  bool is_owed = false;
  if (last) {
    fair_queue_finish(last, worker->began, now);
    is_owed = fair_queue_is_owed(all, last->queues, now);
  }
  if (is_owed) {
    submit(all, last);
  }
  Task *next = fair_queue_start_next(all, now);
  if (last && !is_owed) {
    submit(all, last);
  }
  *worker = (Worker){next, now, now + (next->user == GREEDY ? greedy_length : SLICE_NANOSECONDS)};
}

TEST_EACH(one_run_of_short_slices_gets_half_beside_many_long_ones, 10) {
  uint64_t greedy_length = (uint64_t)SLICE_NANOSECONDS << _i;
  FairQueue all = {0};
  Task tasks[1 + GREEDY_TASKS];
  for (size_t i = 0; i <= GREEDY_TASKS; i++) {
    tasks[i] = (Task){.priority = PRIORITY_RUN, .user = i == 0 ? MODEST : GREEDY};
    submit(&all, &tasks[i]);
    tasks[i].queues->outstanding++;
  }
  Worker workers[WORKERS] = {0};
  while (workers[0].ends < 100 * greedy_length) {
    finish_and_go_on(&all, &workers[workers[1].ends < workers[0].ends], greedy_length);
  }
  double modest = (double)fair_queue_of_user(&all, MODEST)->spent;
  double greedy = (double)fair_queue_of_user(&all, GREEDY)->spent;
  ck_assert_double_eq_tol(modest / (modest + greedy), 0.5, 0.03);
  fair_queue_clear(&all);
}

TEST(time_that_was_not_asked_for_is_not_saved_up) {
  FairQueue all = {0};
  Task busy = {.user = GREEDY};
  Task newcomer = {.user = MODEST};
  uint64_t now = 0;
  for (int i = 0; i < 1000; i++, now += SLICE_NANOSECONDS) {
    submit(&all, &busy);
    fair_queue_finish(fair_queue_start_next(&all, now), now, now + SLICE_NANOSECONDS);
  }
  submit(&all, &busy);
  submit(&all, &newcomer);
  int newcomers_turns = 0;
  for (int i = 0; i < 20; i++, now += SLICE_NANOSECONDS) {
    Task *task = fair_queue_start_next(&all, now);
    newcomers_turns += task == &newcomer;
    fair_queue_finish(task, now, now + SLICE_NANOSECONDS);
    submit(&all, task);
  }
  ck_assert(newcomers_turns == 10 || newcomers_turns == 11);
  fair_queue_clear(&all);
}
