// What users can observe of any maze session.
#pragma once

#include "base/world.h"

extern const Readout maze_readouts[];
extern const char *const maze_outcomes[];

void maze_write_scene(Sink *sink, const Model *base, const State *state);
