#include "scheduler/join.h"

#include "scheduler/scheduler.h"

#include <assert.h>

void join_begin(Join *join, JoinStage *then) {
  assert(on_loop_thread());
  assert(join->awaited == 0);
  join->then = then;
  join->awaited = 1;
}

void join_add(Join *join) {
  assert(join->awaited > 0);
  join->awaited++;
}

void join_fail(Join *join, const Error *error) {
  if (!join->failed) {
    join->failed = true;
    join->error = *error;
  }
}

void join_arrive(Join *join, const Error *error) {
  assert(on_loop_thread());
  assert(join->awaited > 0);
  if (error) {
    join_fail(join, error);
  }
  if (--join->awaited == 0) {
    join->then(join, join->failed ? &join->error : NULL);
  }
}
