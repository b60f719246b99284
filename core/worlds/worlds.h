// The table of worlds. Each line names a folder of `core`, which defines the World NAME_world.
// core/CMakeLists.txt reads these lines too, and builds each folder as a layer.
#pragma once

#include "base/world.h"

#define WORLDS(X)                                                                                  \
  X(maze)                                                                                          \
  X(arena)

#define DECLARE_WORLD(name) extern const World name##_world;
WORLDS(DECLARE_WORLD)
#undef DECLARE_WORLD

// Every world that hebbd simulates; ends with NULL.
extern const World *const worlds[];
