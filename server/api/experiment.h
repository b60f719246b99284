// What the handlers of experiments share.
#pragma once

#include "api/request.h"

// The one that the call names; if there is none, it ends the call and returns NULL.
Experiment *find_entry(const Request *request);
// NULL if there is none, or the caller may not see it.
Experiment *experiment_named(const Request *request);

// The plan of the call's "name" or "spec", as its other parameters change it. For a worker.
Plan *plan_of_request(const Request *request, Error *error);
