#pragma once

#include "experiments/plan.h"

// Joins the finished shards of one run, in any order, into what one run would have written. It
// names any that is missing, repeated, unfinished or foreign, and then writes nothing. Returns the
// run's plan, for the caller to free.
Plan *shards_merge(const char *const *folders, size_t count, const char *out, bool overwrite,
                   Simd simd, Error *error);
