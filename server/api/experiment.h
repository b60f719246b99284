// What the handlers of experiments share.
#pragma once

#include "api/request.h"

// The one that the call names; if there is none for the caller, it ends the call and returns NULL.
Experiment *find_entry(const Request *request);
// The same with no check of access, and no end to the call.
Experiment *experiment_named(const Request *request);

// The plan of the call's "name" or "spec", as its other parameters change it. For a worker.
Plan *plan_of_request(const Request *request, Error *error);
