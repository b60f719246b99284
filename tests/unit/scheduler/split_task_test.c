#include "scheduler/split_task.h"

#include "suite.h"

#include <stdatomic.h>

enum { ITEMS = 1000 };

typedef struct {
  SplitTask split;
  atomic_int visits[ITEMS];
  size_t failing_item;
  int slices_allowed, endings;
  Error error;
} Counting;

// One item in each slice.
static Work visit(SplitTask *split, Part *part, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  Counting *counting = (Counting *)split;
  if (part->next == counting->failing_item) {
    error_set(error, ERROR_INVALID, "", "bad item");
    return WORK_FAILED;
  }
  counting->visits[part->next++]++;
  return part->next == part->end ? WORK_DONE : WORK_UNFINISHED;
}

static bool may_go_on(SplitTask *split, Error *error) {
  return ((Counting *)split)->slices_allowed-- > 0 || FAIL(error, ERROR_UNAVAILABLE, "", "gone");
}

static void note_ending(SplitTask *split, const Error *error) {
  Counting *counting = (Counting *)split;
  counting->endings++;
  counting->error = error ? *error : (Error){0};
}

// Returns how many items were visited.
static int run(Counting *counting, size_t parts) {
  uv_loop_t loop;
  uv_loop_init(&loop);
  Scheduler *scheduler = scheduler_start(&loop, 3, &(Error){0});
  counting->split = (SplitTask){visit, note_ending, PRIORITY_CALL, 1, may_go_on};
  split_task_start(&counting->split, scheduler, (Part){0, ITEMS}, parts);
  uv_run(&loop, UV_RUN_DEFAULT);
  scheduler_stop(scheduler);
  uv_run(&loop, UV_RUN_DEFAULT);
  ck_assert_int_eq(uv_loop_close(&loop), 0);
  ck_assert_int_eq(counting->endings, 1);
  int visited = 0;
  for (size_t i = 0; i < ITEMS; i++) {
    ck_assert(counting->visits[i] <= 1);
    visited += counting->visits[i];
  }
  return visited;
}

TEST_EACH(every_item_is_visited_once, 4) {
  Counting counting = {.failing_item = ITEMS, .slices_allowed = ITEMS};
  ck_assert_int_eq(run(&counting, (size_t[]){1, 7, ITEMS, ITEMS + 1}[_i]), ITEMS);
  ck_assert_str_eq(counting.error.message, "");
}

TEST(a_failure_is_reported_once) {
  Counting counting = {.failing_item = 0, .slices_allowed = ITEMS};
  ck_assert_int_le(run(&counting, 4), ITEMS * 3 / 4);
  ck_assert_str_eq(counting.error.message, "bad item");
}

TEST(it_stops_when_it_may_not_go_on) {
  Counting counting = {.failing_item = ITEMS, .slices_allowed = 10};
  ck_assert_int_eq(run(&counting, 4), 4 + 10);
  ck_assert_str_eq(counting.error.message, "gone");
}

TEST(a_slice_ends_by_the_clock_whatever_the_estimates_say) {
  TimeBudget time_budget = time_budget_of_slice(NULL, uv_hrtime());
  ck_assert(!time_budget_is_spent(&(TimeBudget){NULL, 1, UINT64_MAX}));
  uv_sleep(25);
  ck_assert(time_budget.left > 0 && time_budget_is_spent(&time_budget));
}
