#include "maze/episode.h"

#include "base/random.h"
#include "maze/controller.h"

#include <string.h>

// The sensors' grids reach a move further than they see, so `nearby` may be the robot's place
// before the move. The look-up then need not wait for the move to be worked out.
static inline void sense(const MazeModel *model, MazeState *state, Vector nearby, Vector position,
                         Vector facing) {
  const Rays *rays = &model->rays;
  const Crumbs *crumbs = &model->crumbs;
  float *sensed = sensed_now(model, state);
  rays->cast(rays, grid_near(&rays->sight.grid, nearby), position, facing,
             floats_at(state, model->ranges_at), sensed);
  if (crumbs->count > 0 && crumbs->sensors > 0) {
    crumbs->sense(crumbs, grid_near(&crumbs->grid, nearby), position, facing,
                  sensed + model->crumbs_in_sensed);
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
  sense(model, state, position_of(pose), position_of(pose), direction(pose.heading));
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
  if (base_state->episode_tick > UINT32_MAX) {
    return FAIL(error, ERROR_INVALID, "", "the state's episode_tick is past any episode's end");
  }
  if (!maze_fits(model, position_of(state->pilot.pose), "the robot at", "", error)) {
    return false;
  }
  rebuild_caches(model, state);
  return true;
}

bool maze_has_time_left(const Model *base, const State *state) {
  return maze_state(state)->judge.ticks < maze_model(base)->params.eval_ticks;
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
    state->pilot.waypoint = waypoint_after(&model->map, route_nearest_leg(&model->map, position));
  }
  rebuild_caches(model, state);
  return true;
}

// The states that learn from one robot's moves.
typedef struct {
  State *const *states;
  size_t count;
  void *scratch;
} Learners;

// The part of a tick that both phases share. Returns its events.
__attribute__((always_inline)) static inline uint32_t move(const MazeModel *model, MazeState *state,
                                                           float turn, const Learners *learners) {
  const float *sensed = sensed_now(model, state);
  float before[SENSED_MAX];
  if (learners->count > 0) {
    memcpy(before, sensed, model->sensed_width * sizeof *before);
  }
  float front = rays_front(&model->rays, sensed);
  Pose from = state->pilot.pose;
  Vector nearby = position_of(from);
  Stride stride = body_drive(&model->body, &state->pilot.pose, turn);
  bool touching = stride.wall != NO_WALL;
  if (__builtin_expect(touching, 0)) {
    nearby = stride.position;
  }
  sense(model, state, nearby, stride.position, stride.facing);
  if (__builtin_expect(model->params.modulation_source == MODULATION_WALL_ANGLE, 0)) {
    state->recession = turn * feeler_way_out(&model->feeler, from, stride.facing);
  } else {
    state->recession = model->params.modulation_gain * (front - rays_front(&model->rays, sensed));
  }
  state->applied_action = turn;
  state->base.episode_tick++;
  for (size_t i = 0; i < learners->count; i++) {
    Move made = {before,
                 turn,
                 last_modulation(state),
                 state->base.episode_tick,
                 state->phase == PHASE_TRAINING,
                 learners->scratch};
    model->controller->learn(model, (MazeState *)learners->states[i], &made);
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

static uint32_t train(const MazeModel *model, MazeState *state, const Learners *learners) {
  float turn = model->controller->coach
                   ? model->controller->coach(model, state)
                   : autopilot_steer(&model->map, &model->params, &state->pilot);
  uint32_t events = move(model, state, turn, learners);
  if (is_due_for_release(model, state)) {
    release(model, state);
    events |= EVENT_RELEASE;
  }
  return events;
}

static uint32_t evaluate(const MazeModel *model, MazeState *state, float action,
                         const Learners *learners, double *reward) {
  Vector from = position_of(state->pilot.pose);
  float turn = model->controller->steer ? model->controller->steer(model, state) : action;
  uint32_t events = move(model, state, turn, learners);
  Vector to = position_of(state->pilot.pose);

  double progress = state->cursor.progress;
  course_follow(&model->course, &state->cursor, to);
  *reward += (state->cursor.progress - progress) / (double)model->params.robot_speed;

  int32_t crossings = state->judge.crossings;
  events |=
      judge_move(&model->rules, &state->judge, from, to, state->cursor.progress, state->touching);
  if (model->course.kind == COURSE_NONE) {
    *reward += state->judge.crossings - crossings; // a lap gate is then the only mark of progress
  }
  if (events & EVENT_GOAL) {
    state->base.status = EPISODE_TERMINATED;
  }
  if (state->base.status == EPISODE_RUNNING && !maze_has_time_left(&model->base, &state->base)) {
    state->base.status = EPISODE_TRUNCATED;
    events |= EVENT_TIME_LIMIT;
  }
  return events;
}

void maze_advance(const Model *base, State *base_state, float action, int64_t ticks, void *scratch,
                  Progress *progress) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  Learners learners = {&base_state, model->controller->learn ? 1 : 0, scratch};
  uint32_t events = 0;
  int64_t done = 0;
  for (; done < ticks && !events; done++) {
    events = state->phase == PHASE_TRAINING
                 ? train(model, state, &learners)
                 : evaluate(model, state, action, &learners, &progress->reward);
  }
  progress->ticks += done;
  progress->events = events;
}

// Whether all that their training depends on is the same.
static bool are_in_step(const MazeState *a, const MazeState *b) {
  return a->base.status == b->base.status && a->base.episode_tick == b->base.episode_tick &&
         a->phase == b->phase && a->pilot.waypoint == b->pilot.waypoint &&
         a->pilot.pose.x == b->pilot.pose.x && a->pilot.pose.y == b->pilot.pose.y &&
         a->pilot.pose.heading == b->pilot.pose.heading;
}

// The autopilot drives the first, and all learn from that. They then take its place in the maze.
static void train_together(const MazeModel *model, State *const *states, size_t count,
                           int64_t ticks, void *scratch) {
  MazeState *leader = (MazeState *)states[0];
  Learners learners = {states, model->controller->learn ? count : 0, scratch};
  while (ticks-- > 0 && leader->phase == PHASE_TRAINING && leader->base.status == EPISODE_RUNNING) {
    train(model, leader, &learners);
  }
  for (size_t i = 1; i < count; i++) {
    int64_t seed = states[i]->seed;
    *(MazeState *)states[i] = *leader;
    states[i]->seed = seed;
    rebuild_caches(model, (MazeState *)states[i]);
  }
}

void maze_advance_all(const Model *base, State *const *states, size_t count, double nanoseconds,
                      void *scratch) {
  const MazeModel *model = maze_model(base);
  const MazeState *leader = maze_state(states[0]);
  if (leader->phase != PHASE_TRAINING || model->controller->coach) {
    episode_advance(base, states[0], nanoseconds, scratch);
    return;
  }
  size_t together = 1;
  while (together < TOGETHER_MAX && together < count &&
         are_in_step(leader, maze_state(states[together]))) {
    together++;
  }
  // A tick too dear for all at once is taken by one at a time, from the last to the first. Those
  // ahead wait, so that all are in step again after it.
  bool is_awaited = together < count && states[together]->status == EPISODE_RUNNING &&
                    states[together]->episode_tick == states[0]->episode_tick + 1;
  int64_t ticks = episode_ticks_within(base, states[0], is_awaited ? 1 : INT32_MAX,
                                       nanoseconds / (double)together);
  if (ticks > 0) {
    train_together(model, states, together, ticks, scratch);
  } else {
    train_together(model, states + together - 1, 1, 1, scratch);
  }
}

static int64_t within(int64_t count, int64_t least, int64_t most) {
  return count < least ? least : count < most ? count : most;
}

double maze_cost(const Model *base, const State *base_state, int64_t ticks) {
  const MazeModel *model = maze_model(base);
  const MazeState *state = maze_state(base_state);
  int64_t training = 0;
  int64_t evaluation = model->params.eval_ticks;
  if (state->phase == PHASE_TRAINING) {
    training = within(model->params.train_ticks - base_state->episode_tick, 0, ticks);
  } else {
    evaluation = within(evaluation - state->judge.ticks, 1, evaluation);
  }
  ticks = within(ticks, 0, training + evaluation);
  double ray_blocks = (double)lanes_padded(model->rays.count) / LANES;
  double tick = 30 + 5 * ray_blocks + (ray_blocks + 1) * model->rays.sight.tests +
                body_cost(&model->body, state->touching) + model->crumbs.grid.crowding +
                3 * model->feeler.tests;
  double judging = (model->course.kind == COURSE_NONE ? 0 : 30) + 5 * (double)model->map.gate_count;
  double own = model->controller->cost ? model->controller->cost(model, state, ticks, training) : 0;
  return (double)ticks * tick + (double)(ticks - training) * judging + own;
}
