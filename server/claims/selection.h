// Chooses conditions of a summary, and pools their trials.
#pragma once

#include "base/error.h"
#include "experiments/interval.h"

#include <cjson/cJSON.h>

// A coordinate's value, or a list of them. It hides those of its name further out.
typedef struct Binding {
  const char *name;
  const cJSON *value;
  const struct Binding *outer;
} Binding;

typedef struct {
  const cJSON *summary;
  const Binding *bindings;
  const cJSON *gap; // may be NULL
} Selection;

// `take` is "min", "max", or NULL for the rate or mean. Fails if no condition is chosen.
bool selection_pool(const Selection *selection, const cJSON *names, const char *take, double z,
                    Estimate *estimate, Error *error);
