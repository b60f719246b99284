// What a viewer draws of the arena.
#pragma once

#include "base/world.h"

void arena_write_scene(Sink *sink, const Model *model, const State *state);
