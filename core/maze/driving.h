// Robots that each follow a path of their own, while their controller runs in lanes. On a small map
// the robots move in lanes too (robot_lanes.h). Otherwise they move one by one, as a session's
// does.
#pragma once

#include "base/engine.h"
#include "maze/model.h"

// With fewer robots, a controller is faster without lanes.
enum { FEWEST_IN_LANES = 5 };

// The scratch memory that driving_advance needs; 0 if the controller has no lanes.
size_t driving_scratch_size(const MazeModel *model);
bool driving_is_worth_lanes(const Model *model, Rollout *const *rollouts, size_t count);
// As engine_advance, for those rollouts that are in the first one's phase.
void driving_advance(const MazeModel *model, Rollout *const *rollouts, size_t count,
                     double nanoseconds, void *scratch);
