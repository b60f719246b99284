// A change from outside, between two ticks: another controller, parameters, schedule or map, a
// pose, or weights.
#pragma once

#include "sessions/simulation.h"

// Turns the "controller", "params", "schedule", "restart", "pose" and "network" of a request into a
// change's text, which leaves nothing to defaults and so means the same to every later release.
// `new_map` may be NULL. `*text` is for the caller to free, also after a failure, and NULL if
// nothing changes.
bool change_resolve(const Simulation *simulation, Map *new_map, const cJSON *request,
                    bool live_only, char **text, Error *error);

// Fills `changed`, which is zeros, with the model and state that result on `map`.
bool change_apply(Simulation *changed, const Simulation *simulation, Map *map, const char *text,
                  Error *error);
