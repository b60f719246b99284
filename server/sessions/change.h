// A change from outside, between two ticks: another controller or parameters, a pose, or weights.
#pragma once

#include "sessions/simulation.h"

// Turns the "controller", "params", "pose" and "network" of a request into a change's text, which
// leaves nothing to defaults and so means the same to every later release. `*text` is for the
// caller to free, and NULL if the request changes nothing.
bool change_resolve(const Simulation *simulation, const cJSON *request, bool live_only, char **text,
                    Error *error);

// Fills `changed`, which is zeros, with the model and state that result.
bool change_apply(Simulation *changed, const Simulation *simulation, const char *text,
                  Error *error);
