// The one way to wait for several things. For the loop thread.
//
//   join_begin(join, then);
//   for each thing:
//     join_add(join), and start the thing, which ends with join_arrive(join, its error or NULL)
//   join_arrive(join, NULL);
//
// The last arrival calls `then`. Whoever began the join counts as one of the things, so `then`
// cannot run while they are still being started, even if each ends at once.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Join Join;

// `error` is the first failure, or NULL. It may begin the join again, or free it.
typedef void JoinStage(Join *join, const Error *error);

// It starts as zeros. Once it has failed, it stays so.
struct Join {
  JoinStage *then;
  size_t awaited;
  bool failed;
  Error error;
};

void join_begin(Join *join, JoinStage *then);
void join_add(Join *join);
void join_arrive(Join *join, const Error *error);
// Notes a failure without arriving.
void join_fail(Join *join, const Error *error);
