// Reads readouts and fields as a user would.
#pragma once

#include "oracle/arena_trials.h"

// A readout's numbers in order, with NAN for a null, and its last word.
typedef struct {
  size_t count;
  double numbers[10000];
  const char *word;
} Observed;

// The result lasts until the next call.
const Observed *observe(const Trials *trials, size_t index, const char *readout);
double observe_number(const Trials *trials, size_t index, const char *readout);
void *field_of(const Trials *trials, size_t index, const char *name);
uint64_t hash_of(const Trials *trials, size_t index);
