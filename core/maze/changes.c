#include "maze/changes.h"

#include "maze/episode.h"

bool maze_refresh(const Model *base, State *base_state, Error *error) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  int32_t last =
      state->pilot.waypoint > state->cursor.leg ? state->pilot.waypoint : state->cursor.leg;
  if (last > 0 && (size_t)last >= model->map.waypoint_count) {
    return FAIL(
        error, ERROR_INVALID, "",
        "the robot is heading for the waypoint autopilot[%d], and this map has fewer waypoints",
        last);
  }
  if (base_state->episode_tick > UINT32_MAX) {
    return FAIL(error, ERROR_INVALID, "", "the state's episode_tick is past any episode's end");
  }
  bool is_stuck = state->touching && model->params.on_contact == CONTACT_STICK;
  bool will_move = !is_stuck && base_state->status != EPISODE_TERMINATED;
  if (will_move && !maze_fits(model, position_of(state->pilot.pose), "the robot at", "", error)) {
    return false;
  }
  maze_rebuild_caches(model, state);
  return true;
}

bool maze_place(const Model *base, State *base_state, Pose pose, Error *error) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  if (!(fabsf(pose.x) <= MAZE_EDGE && fabsf(pose.y) <= MAZE_EDGE && isfinite(pose.heading))) {
    return FAIL(error, ERROR_INVALID, "pose", "a pose must be finite, with x and y within %d of 0",
                MAZE_EDGE);
  }
  Vector position = position_of(pose);
  if (!maze_fits(model, position, "the pose", "pose", error)) {
    return false;
  }
  state->pilot.pose = (Pose){pose.x, pose.y, maze_heading(pose.heading)};
  state->motion.bumpers = 0;
  if (model->params.on_contact == CONTACT_STICK) {
    state->touching = false;
  }
  if (state->phase == PHASE_EVALUATION) {
    course_rejoin(&model->course, &state->cursor, position);
  } else if (model->map.waypoint_count > 0) {
    state->pilot.waypoint = waypoint_after(&model->map, route_nearest_leg(&model->map, position));
  }
  maze_rebuild_caches(model, state);
  return true;
}

// If train_ticks have passed, the next refresh releases the robot into a new evaluation.
static void return_to_training(MazeState *state) {
  state->phase = PHASE_TRAINING;
  state->cursor = (Cursor){0};
  state->judge = (Judge){0};
}

static void go_to_start(const MazeModel *model, MazeState *state) {
  state->pilot = maze_first_place(model, (uint64_t)state->base.seed);
  state->applied_action[0] = state->applied_action[1] = 0;
  state->raw_modulation = 0;
  state->touching = false;
  state->motion = (Motion){0};
}

// A robot that was released goes back to the autopilot if training is now to last longer.
bool maze_adapt(const Model *base, State *base_state, Error *error) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  if (base_state->status != EPISODE_RUNNING ||
      base_state->episode_tick >= model->params.train_ticks) {
    return true;
  }
  if (model->autopilot_fails) {
    *error = base->start_fault;
    return false;
  }
  if (state->phase == PHASE_EVALUATION) {
    return_to_training(state);
    int32_t leg = route_nearest_leg(&model->map, position_of(state->pilot.pose));
    state->pilot.waypoint = waypoint_after(&model->map, leg);
    if (state->touching ||
        !autopilot_can_rejoin(&model->map, &model->params, &model->body, state->pilot)) {
      go_to_start(model, state);
    }
  }
  return true;
}

void maze_restart(const Model *base, State *base_state) {
  MazeState *state = (MazeState *)base_state;
  go_to_start(maze_model(base), state);
  return_to_training(state);
  base_state->status = EPISODE_RUNNING;
}
