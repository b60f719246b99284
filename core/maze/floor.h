// The floor that the robot can reach from the map's start, for putting things on at random.
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "maze/map.h"
#include "maze/params.h"

// Fills `points` with places where the robot would fit, spread evenly over that floor, within the
// box around the walls. The robot must fit at the start.
bool floor_scatter(const MazeMap *map, const MazeParams *params, Random random, Vector *points,
                   size_t count, Error *error);
