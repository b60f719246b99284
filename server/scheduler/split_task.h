// A task over many items, in parts that run on several workers at once. If one part fails, the
// others stop after the slice that they are in.
#pragma once

#include "scheduler/join.h"
#include "scheduler/scheduler.h"

// The items from `next` up to `end`.
typedef struct {
  size_t next, end;
} Part;

typedef struct SplitTask SplitTask;

// The first five members are as a Task's.
struct SplitTask {
  // It moves part->next past the items that it finishes.
  Work (*work)(SplitTask *split, Part *part, TimeBudget *time_budget, Error *error);
  void (*done)(SplitTask *split, const Error *error); // once, when every part has ended
  Priority priority;
  int64_t user;
  bool (*may_go_on)(SplitTask *split, Error *error);

  // Its own.
  Join join;
  struct PartTask *parts;
};

// Divides the items evenly into at most `part_count` parts. With no memory, `done` runs at once.
void split_task_start(SplitTask *split, Scheduler *scheduler, Part items, size_t part_count);
