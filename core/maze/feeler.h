// A sensor for the modulation alone: it feels which way the wall straight ahead slants.
#pragma once

#include "maze/params.h"
#include "maze/sight.h"

// Leaves it zero unless the modulation is wall_angle.
bool feeler_build(Sight *feeler, const MazeMap *map, const MazeParams *params, Error *error);

// For the wall that was ahead at `from`: 1 if a robot with this `facing` would come to run along it
// soonest by turning left, and -1 by turning right. 0 if no wall was within reach.
float feeler_way_out(const Sight *feeler, Pose from, Vector facing);
