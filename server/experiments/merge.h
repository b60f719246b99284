#pragma once

#include "base/simd.h"

#include <stddef.h>

// Joins the finished shards of one run, in any order, into what one run would have written. It
// names any that is missing, repeated, unfinished or foreign, and then writes nothing.
bool shards_merge(const char *const *folders, size_t count, const char *out, bool overwrite,
                  Simd simd, Error *error);
