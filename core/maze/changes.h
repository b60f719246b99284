// Changes to an episode from outside, between two ticks. These are the members of World with the
// same names.
#pragma once

#include "base/world.h"

bool maze_refresh(const Model *base, State *base_state, Error *error);
bool maze_place(const Model *base, State *base_state, Pose pose, Error *error);
bool maze_adapt(const Model *base, State *base_state, Error *error);
void maze_restart(const Model *base, State *base_state);
