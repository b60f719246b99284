#include "scheduler/split_task.h"

#include <assert.h>
#include <stdlib.h>

typedef struct PartTask {
  Task task;
  SplitTask *split;
  Part part;
  Error error;
} PartTask;

static Work work_on_part(Task *task, TimeBudget *time_budget, Error *error) {
  PartTask *own = CONTAINER_OF(task, PartTask, task);
  return own->split->work(own->split, &own->part, time_budget, error);
}

static bool part_may_go_on(Task *task, Error *error) {
  SplitTask *split = CONTAINER_OF(task, PartTask, task)->split;
  if (split->join.failed) {
    *error = split->join.error;
    return false;
  }
  return !split->may_go_on || split->may_go_on(split, error);
}

static void end_part(Task *task, const Error *error) {
  join_arrive(&CONTAINER_OF(task, PartTask, task)->split->join, error);
}

static void finish(Join *join, const Error *error) {
  SplitTask *split = CONTAINER_OF(join, SplitTask, join);
  free(split->parts);
  split->parts = NULL;
  split->done(split, error);
}

void split_task_start(SplitTask *split, Scheduler *scheduler, Part items, size_t part_count) {
  assert(items.next < items.end && part_count > 0);
  size_t item_count = items.end - items.next;
  part_count = part_count < item_count ? part_count : item_count;
  join_begin(&split->join, finish);
  split->parts = calloc(part_count, sizeof *split->parts);
  if (!split->parts) {
    Error error;
    (void)FAIL_NO_MEMORY(&error);
    join_arrive(&split->join, &error);
    return;
  }
  for (size_t i = 0; i < part_count; i++) {
    PartTask *own = &split->parts[i];
    own->task =
        (Task){work_on_part, end_part, split->priority, split->user, &own->error, part_may_go_on};
    own->split = split;
    own->part.next = items.next + i * item_count / part_count;
    own->part.end = items.next + (i + 1) * item_count / part_count;
    join_add(&split->join);
    scheduler_submit(scheduler, &own->task);
  }
  join_arrive(&split->join, NULL);
}
