// The daemon's life: it puts the layers together, serves until it is signalled, and takes them
// apart.
#pragma once

#include "cli/data_folder.h"
#include "sessions/sessions.h"

typedef struct {
  DataFolder data;
  const char *listen;
  const char *const *origins; // ends with NULL
  bool show_link;
  size_t threads;
  Simd simd;
  SessionLimits limits;
} DaemonOptions;

bool daemon_run(const DaemonOptions *options, Error *error);
