// Checks an experiment's spec, and makes its plan.
#pragma once

#include "experiments/plan.h"

// Finds the rules that a spec names beyond the library: in files, or in the store.
typedef struct {
  // Sets `*rule` to {"source": TEXT}, for the caller to delete, or leaves it NULL if there is none.
  bool (*find)(const void *context, const char *name, cJSON **rule, Error *error);
  const void *context;
} RuleFinder;

// Takes `spec` over, even on failure. `map` stands in for the spec's, and is needed unless that is
// inline or built in. Whether each condition can run is for its model to say.
Plan *plan_read(cJSON *spec, Map *map, Error *error);
// The same for a spec that may name rules. The plan holds their text, so it needs them no more.
Plan *plan_read_finding(cJSON *spec, Map *map, const RuleFinder *rules, Error *error);
