#pragma once

#include "maps/maps.h"

// Checks what a map's format cannot: that its params exist, that the robot fits at its start, and
// that its autopilot laps it. This makes a model, so it is work for a worker.
bool map_check(Map *map, Simd simd, Error *error);
