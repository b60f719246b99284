// An episode of the maze: training behind the autopilot, and then the evaluation. These are the
// members of World with the same names.
#pragma once

#include "base/engine.h"
#include "maze/model.h"

// Trials that share one drive. More would save little, and their weights would crowd the cache.
enum { TOGETHER_MAX = 16 };

void maze_start(const Model *base, State *base_state, const GivenNetwork *given);
bool maze_refresh(const Model *base, State *base_state, Error *error);
bool maze_has_time_left(const Model *base, const State *state);
Pose maze_pose(const State *state);
bool maze_place(const Model *base, State *base_state, Pose pose, Error *error);
void maze_advance(const Model *base, State *base_state, const Action *action, int64_t ticks,
                  void *scratch, Progress *progress);
void maze_advance_all(const Model *base, Rollout *const *rollouts, size_t count, double nanoseconds,
                      void *scratch);
double maze_cost(const Model *base, const State *base_state, int64_t ticks);

// Whether the controller's action counts on the next tick. Otherwise the autopilot drives.
static inline bool maze_robot_drives(const MazeModel *model, const MazeState *state) {
  return state->phase == PHASE_EVALUATION || maze_is_coached(model, state);
}

// What passes between the world and a controller in one tick. It starts as zeros but for the
// action.
typedef struct {
  Action action; // the controller's; afterwards, what was asked of the motors
  float signals[MAZE_SIGNALS];
  float reward;
} Tick;

// The world's part of one tick. Adds to `*reward`, and returns the events.
uint32_t maze_tick(const MazeModel *model, MazeState *state, Tick *tick, double *reward);
