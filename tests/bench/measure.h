// What the simulations' benchmarks share.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double cpu_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void require(bool holds, const char *cause) {
  if (!holds) {
    fprintf(stderr, "benchmark: %s\n", cause);
    exit(EXIT_FAILURE);
  }
}
