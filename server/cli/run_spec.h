// What `hebbd run` is asked to run: a built-in or a file, as its options change it.
#pragma once

#include "experiments/plan.h"

typedef struct {
  const char *source;
  int64_t trials, seed;  // negative to keep the spec's
  const char **settings; // each KEY=VALUE; ends with NULL, or is NULL
  const char *map;
  const char **columns; // each NAME=TITLE, of a map that is a table; ends with NULL, or is NULL
  int summaries_only, paired;
  const char *out;
  bool resumes;    // any run in `out` is to go on, and gives its seed to a spec with none
  bool needs_seed; // as shards do, to agree with each other
} RunRequest;

Plan *run_request_plan(const RunRequest *request, Error *error);
