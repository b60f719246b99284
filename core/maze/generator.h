// Tracks like two-detours, made from a seed: a closed loop with an outer and an inner detour,
// crumbs, gates, and an autopilot that laps it at the default parameters.
#pragma once

#include "base/error.h"
#include "maze/map.h"

// Fails only for want of memory. Release the map with maze_map_clear.
bool maze_generate(uint64_t track_seed, MazeMap *map, Error *error);
