// An episode of the maze: training behind the autopilot, and then the evaluation. These are the
// members of World with the same names.
#pragma once

#include "base/engine.h"
#include "maze/model.h"

#include <string.h>

void maze_start(const Model *base, State *base_state, const GivenNetwork *given);
bool maze_has_time_left(const Model *base, const State *state);
Pose maze_pose(const State *state);
void maze_advance(const Model *base, State *base_state, const Action *action, int64_t ticks,
                  void *scratch, Progress *progress);
double maze_cost(const Model *base, const State *base_state, int64_t ticks);

static inline MazeState *state_of(const Rollout *rollout) {
  return (MazeState *)rollout->state;
}

// Whether the controller's action counts on the next tick. Otherwise the autopilot drives.
static inline bool maze_robot_drives(const MazeModel *model, const MazeState *state) {
  return state->phase == PHASE_EVALUATION || maze_is_coached(model, state);
}

// Which quarter holds the goal, even behind a wall: 0 ahead, 1 left, 2 behind or 3 right.
static inline int32_t goal_quarter(Vector goal, Pose pose) {
  float bearing = angle_of((Vector){goal.x - pose.x, goal.y - pose.y}) - pose.heading;
  return (int32_t)nearest_whole(bearing * (2 / PI)) & (RADAR_SLICES - 1);
}

// An action's two values after damage. For two wheels, the steering is the right one's speed minus
// the left one's; otherwise it is the first value. `key` is the tick's.
static inline Vector damaged_motors(const Damage *damage, bool has_wheels, Vector asked,
                                    uint32_t key) {
  if (!has_wheels) {
    return (Vector){clamp(damage_steering(damage, asked.x, key), -1, 1), asked.y};
  }
  float mean = (asked.x + asked.y) / 2;
  float half = damage_steering(damage, asked.y - asked.x, key) / 2;
  return (Vector){clamp(mean - half, -1, 1), clamp(mean + half, -1, 1)};
}

// What passes between the world and a controller in one tick. It starts as zeros but for the
// action.
typedef struct {
  Action action; // the controller's; afterwards, what was asked of the motors
  float signals[MAZE_SIGNALS];
  float reward;
  bool skips_sensor_damage; // for a shared drive, where each robot damages its own copy
} Tick;

// The world's part of one tick. Adds to `*reward`, and returns the events.
uint32_t maze_tick(const MazeModel *model, MazeState *state, Tick *tick, double *reward);
// Where an episode with this seed begins.
Pilot maze_first_place(const MazeModel *model, uint64_t seed);
// Works out the state's caches from its fields, and releases a robot whose training is over.
void maze_rebuild_caches(const MazeModel *model, MazeState *state);

// A tick, and the Step that it gives to the controllers that learn from it.
typedef struct {
  Tick tick;
  Step step;
  _Alignas(STATE_ALIGNMENT) float before[OBSERVATION_MAX];
} Transition;

static inline void begin_transition(const MazeModel *model, const MazeState *state,
                                    Transition *transition) {
  const float *observation = maze_observation(model, state);
  for (size_t i = 0; i < model->base.agent.interface.width; i += LANES) {
    memcpy(transition->before + i, observation + i, LANES * sizeof(float));
  }
  transition->step = (Step){transition->before,
                            observation,
                            transition->tick.action.values,
                            transition->tick.signals,
                            .tick = state->base.episode_tick,
                            .training = state->phase == PHASE_TRAINING};
}

static inline void end_transition(const MazeState *state, Transition *transition) {
  transition->step.reward = transition->tick.reward;
  transition->step.terminated = state->base.status == EPISODE_TERMINATED;
}
