// Checks an experiment's spec, and makes its plan.
#pragma once

#include "experiments/plan.h"

// Takes `spec` over, even on failure. `map` stands in for the spec's, and is needed unless that is
// inline or built in. Whether each condition can run is for its model to say.
Plan *plan_read(cJSON *spec, Map *map, Error *error);
