// An episode of the maze: training behind the autopilot, and then the evaluation. These are the
// members of World with the same names.
#pragma once

#include "base/world.h"

// Trials that share one drive. More would save little, and their weights would crowd the cache.
enum { TOGETHER_MAX = 16 };

void maze_start(const Model *base, State *base_state);
bool maze_refresh(const Model *base, State *base_state, Error *error);
bool maze_has_time_left(const Model *base, const State *state);
Pose maze_pose(const State *state);
bool maze_place(const Model *base, State *base_state, Pose pose, Error *error);
void maze_advance(const Model *base, State *base_state, float action, int64_t ticks, void *scratch,
                  Progress *progress);
void maze_advance_all(const Model *base, State *const *states, size_t count, double nanoseconds,
                      void *scratch);
double maze_cost(const Model *base, const State *base_state, int64_t ticks);
