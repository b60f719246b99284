#include "maze/episode.h"

#include "base/random.h"
#include "maze/controller.h"

static inline void sense(const MazeModel *model, MazeState *state, Vector facing) {
  Vector position = position_of(state->pilot.pose);
  model->rays.cast(&model->rays, position, facing, floats_at(state, model->ranges_at),
                   floats_at(state, model->ray_activations_at));
  if (model->crumbs.count > 0) {
    model->crumbs.sense(&model->crumbs, position, facing, bytes_at(state, model->crumb_counts_at),
                        floats_at(state, model->crumb_activations_at));
  }
}

static void release(const MazeModel *model, MazeState *state) {
  Vector position = position_of(state->pilot.pose);
  state->phase = PHASE_EVALUATION;
  state->cursor = (Cursor){.leg = route_nearest_leg(&model->map, position)};
  state->cursor.progress = course_progress(&model->course, &state->cursor, position);
  state->judge = (Judge){.release = position, .release_progress = (float)state->cursor.progress};
}

static bool is_due_for_release(const MazeModel *model, const MazeState *state) {
  return state->phase == PHASE_TRAINING && state->base.status == EPISODE_RUNNING &&
         state->base.episode_tick >= model->params.train_ticks;
}

static void rebuild_caches(const MazeModel *model, MazeState *state) {
  if (is_due_for_release(model, state)) {
    release(model, state);
  }
  Pose pose = state->pilot.pose;
  state->cursor.progress = course_progress(&model->course, &state->cursor, position_of(pose));
  sense(model, state, direction(pose.heading));
  if (model->controller->refresh) {
    model->controller->refresh(model, state);
  }
}

void maze_start(const Model *base, State *base_state) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  state->pilot = (Pilot){model->map.start};
  if (model->starts) {
    Random random = random_stream((uint64_t)base_state->seed, "start");
    state->pilot = model->starts->pilots[random_below(&random, (uint32_t)model->starts->count)];
    if (model->map.waypoint_count < 2) {
      state->pilot.pose.heading = random_between(&random, -PI, PI);
    }
  }
  if (model->controller->start) {
    model->controller->start(model, state);
  }
  rebuild_caches(model, state);
}

bool maze_refresh(const Model *base, State *base_state, Error *error) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  int32_t last =
      state->pilot.waypoint > state->cursor.leg ? state->pilot.waypoint : state->cursor.leg;
  if (last > 0 && (size_t)last >= model->map.waypoint_count) {
    return FAIL(error, ERROR_INVALID, "", "the state is at autopilot[%d], which this map lacks",
                last);
  }
  if (!maze_fits(model, position_of(state->pilot.pose), "the robot at", "", error)) {
    return false;
  }
  rebuild_caches(model, state);
  return true;
}

Pose maze_pose(const State *state) {
  return maze_state(state)->pilot.pose;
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
  if (state->phase == PHASE_EVALUATION) {
    course_rejoin(&model->course, &state->cursor, position);
  } else if (model->map.waypoint_count > 0) {
    size_t leg = (size_t)route_nearest_leg(&model->map, position);
    state->pilot.waypoint = (int32_t)((leg + 1) % model->map.waypoint_count);
  }
  rebuild_caches(model, state);
  return true;
}

// The part of a tick that both phases share. Returns its events.
static inline uint32_t move(const MazeModel *model, MazeState *state, float turn, void *scratch) {
  const float *activations = floats_at(state, model->ray_activations_at);
  float front = rays_front(&model->rays, activations);
  Vector facing;
  bool touching = body_drive(&model->body, &state->pilot.pose, &facing, turn) != NO_WALL;
  sense(model, state, facing);
  float fall = front - rays_front(&model->rays, activations);
  state->modulation = clamp(model->params.modulation_gain * fall, -1, 1);
  state->applied_action = turn;
  state->base.episode_tick++;
  if (model->controller->update) {
    model->controller->update(model, state, scratch);
  }
  // A robot that stays against a wall has crashed once.
  uint32_t events = touching && !state->touching ? EVENT_CRASH : 0;
  state->touching = touching;
  if (touching && model->params.on_contact == CONTACT_END) {
    state->base.status = EPISODE_TERMINATED;
    events = EVENT_CRASH;
  }
  return events;
}

static uint32_t train(const MazeModel *model, MazeState *state, void *scratch) {
  float turn = autopilot_steer(&model->map, &model->params, &state->pilot);
  uint32_t events = move(model, state, turn, scratch);
  if (is_due_for_release(model, state)) {
    release(model, state);
    events |= EVENT_RELEASE;
  }
  return events;
}

static uint32_t evaluate(const MazeModel *model, MazeState *state, float action, void *scratch,
                         double *reward) {
  Vector from = position_of(state->pilot.pose);
  float turn = model->controller->steer ? model->controller->steer(model, state) : action;
  uint32_t events = move(model, state, turn, scratch);
  Vector to = position_of(state->pilot.pose);

  double progress = state->cursor.progress;
  course_follow(&model->course, &state->cursor, to);
  *reward += (state->cursor.progress - progress) / (double)model->params.robot_speed;

  Ruling ruling =
      judge_move(&model->rules, &state->judge, from, to, state->cursor.progress, state->touching);
  events |= (ruling.lap ? EVENT_LAP : 0) | (ruling.detour ? EVENT_DETOUR : 0);
  if (ruling.goal) {
    state->base.status = EPISODE_TERMINATED;
    events |= EVENT_GOAL;
  }
  if (state->base.status == EPISODE_RUNNING && state->judge.ticks >= model->params.eval_ticks) {
    state->base.status = EPISODE_TRUNCATED;
    events |= EVENT_TIME_LIMIT;
  }
  return events;
}

void maze_advance(const Model *base, State *base_state, float action, int64_t ticks, void *scratch,
                  Progress *progress) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  uint32_t events = 0;
  int64_t done = 0;
  for (; done < ticks && !events; done++) {
    events = state->phase == PHASE_TRAINING
                 ? train(model, state, scratch)
                 : evaluate(model, state, action, scratch, &progress->reward);
  }
  progress->ticks += done;
  progress->events = events;
}

static int64_t at_most(int64_t count, int64_t limit) {
  return count < limit ? count : limit;
}

double maze_cost(const Model *base, const State *base_state, int64_t ticks) {
  const MazeModel *model = maze_model(base);
  const MazeState *state = maze_state(base_state);
  int64_t training = 0;
  if (state->phase == PHASE_TRAINING) {
    training = at_most(ticks, model->params.train_ticks - base_state->episode_tick);
  }
  double ray_blocks = (double)lanes_padded(model->rays.count) / LANES;
  double tick = 30 + ray_blocks * (5 + 3 * model->rays.grid.crowding) +
                3 * model->body.grid.crowding + 1.5 * model->crumbs.grid.crowding;
  double own = model->controller->cost ? model->controller->cost(model, state, ticks, training) : 0;
  return (double)ticks * tick + own;
}
