// Running the daemon, for `hebbd serve` and `hebbd start`.
#pragma once

#include "cli/config.h"

typedef struct {
  const Config *config;
  Simd simd;
  bool show_link;
  bool in_background; // it then takes any port if its own is taken, and stops once it is unused
} ServeOptions;

// Prints the daemon's URL once it listens, and returns when it has stopped.
bool serve_until_stopped(const ServeOptions *options, Error *error);
