#include "maze/episode.h"

#include "base/random.h"
#include "maze/contact.h"

#include <string.h>

static inline void sense_goal(const MazeMap *map, Pose pose, float radar[RADAR_SLICES]) {
  int32_t quarter = goal_quarter(map->goal, pose);
  for (int32_t slice = 0; slice < RADAR_SLICES; slice++) {
    radar[slice] = slice == quarter ? 1 : 0;
  }
}

// Each kind of sensor is written in whole blocks, so they go in the order of the observation.
//
// The sensors' grids reach a move further than they see, so `nearby` may be the robot's place
// before the move. The look-up then need not wait for the move to be worked out.
static inline void sense(const MazeModel *model, MazeState *state, Vector nearby, Vector position,
                         Vector facing) {
  const Rays *rays = &model->rays;
  const Crumbs *crumbs = &model->crumbs;
  rays->cast(rays, grid_near(&rays->sight.grid, nearby), position, facing,
             floats_at(&state->base, model->ranges_at), maze_observation(model, state));
  if (rays->reading != READING_NEARNESS) {
    const float *ranges = floats_at(&state->base, model->ranges_at);
    for (size_t ray = 0; ray < rays->count; ray++) {
      maze_observation(model, state)[ray] = ray_read(rays, ranges[ray]);
    }
  }
  if (crumbs->count > 0 && crumbs->sensors > 0) {
    crumbs->sense(crumbs, grid_near(&crumbs->grid, nearby), position, facing,
                  maze_sensors(model, state, SENSORS_CRUMBS));
  } else if (model->damage.sensor_noise > 0) {
    memset(maze_sensors(model, state, SENSORS_CRUMBS), 0, crumbs->sensors * sizeof(float));
  }
  if (maze_has_sensors(model, SENSORS_RADAR)) {
    sense_goal(&model->map, state->pilot.pose, maze_sensors(model, state, SENSORS_RADAR));
  }
  if (model->params.bumpers) {
    float *bumpers = maze_sensors(model, state, SENSORS_BUMPERS);
    bumpers[0] = state->motion.bumpers & BUMPER_LEFT ? 1 : -1;
    bumpers[1] = state->motion.bumpers & BUMPER_RIGHT ? 1 : -1;
  }
}

static inline void damage_sensors(const MazeModel *model, MazeState *state) {
  const SensorDamage *damage = &model->sensor_damage;
  if (damage->apply) {
    float *observation = maze_observation(model, state);
    damage->apply(damage, &state->base, state->base.episode_tick, observation, observation);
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

void maze_rebuild_caches(const MazeModel *model, MazeState *state) {
  if (is_due_for_release(model, state)) {
    release(model, state);
  }
  Pose pose = state->pilot.pose;
  state->cursor.progress = course_progress(&model->course, &state->cursor, position_of(pose));
  memset(maze_observation(model, state), 0, model->base.agent.interface.width * sizeof(float));
  sense(model, state, position_of(pose), position_of(pose), direction(pose.heading));
  sensor_damage_choose(&model->sensor_damage, &state->base);
  damage_sensors(model, state);
  agent_refresh(&model->base.agent, &state->base);
}

Pilot maze_first_place(const MazeModel *model, uint64_t seed) {
  if (!model->starts) {
    return (Pilot){model->map.start};
  }
  Random random = random_stream(seed, "start");
  Pilot pilot = model->starts->pilots[random_below(&random, (uint32_t)model->starts->count)];
  if (model->map.waypoint_count < 2) {
    pilot.pose.heading = random_between(&random, -PI, PI);
  }
  return pilot;
}

void maze_start(const Model *base, State *base_state, const GivenNetwork *given) {
  const MazeModel *model = maze_model(base);
  MazeState *state = (MazeState *)base_state;
  state->pilot = maze_first_place(model, (uint64_t)base_state->seed);
  agent_start(&base->agent, base_state, given);
  maze_rebuild_caches(model, state);
}

bool maze_has_time_left(const Model *base, const State *state) {
  return maze_state(state)->judge.ticks < maze_model(base)->params.eval_ticks;
}

Pose maze_pose(const State *state) {
  return maze_state(state)->pilot.pose;
}

static inline Action damaged_action(const MazeModel *model, const MazeState *state, Action asked) {
  uint32_t key = noise_key_at(noise_key(state->base.seed), (uint32_t)state->base.episode_tick);
  Vector motors = damaged_motors(&model->damage, model->params.drive == DRIVE_WHEELS,
                                 (Vector){asked.values[0], asked.values[1]}, key);
  return (Action){{motors.x, motors.y}};
}

// The activation straight ahead that the modulation uses. It is damaged only on request.
static inline float front_activation(const MazeModel *model, const MazeState *state) {
  if (__builtin_expect(model->sensor_damage.damage_modulation, 0)) {
    return rays_front_as_read(&model->rays, maze_observation(model, state));
  }
  return rays_front(&model->rays, floats_at(&state->base, model->ranges_at));
}

// The values are copied one by one, as they were written. One wide read of them would have to wait
// for all earlier writes, and a tick could then no longer overlap the one before.
static inline void copy_action(const MazeModel *model, float values[2], const Action *action) {
  values[0] = action->values[0];
  if (model->base.agent.interface.action.size > 1) {
    values[1] = action->values[1];
  }
}

// Moves the robot, and senses from where it then is. Returns the move's events.
__attribute__((always_inline)) static inline uint32_t move(const MazeModel *model, MazeState *state,
                                                           const Tick *tick, const float *motors) {
  float front = front_activation(model, state);
  Pose from = state->pilot.pose;
  Stride stride;
  if (__builtin_expect(model->has_plain_body, 1)) {
    stride = body_drive(&model->body, &state->pilot.pose, motors[0]);
  } else {
    stride = body_move(&model->body, &state->pilot.pose, &state->motion, motors, state->touching);
  }
  bool touching = stride.wall != NO_WALL;
  Vector nearby = position_of(from);
  if (__builtin_expect(touching && model->params.on_contact == CONTACT_SLIDE, 0)) {
    nearby = stride.position;
  }
  state->base.episode_tick++;
  sense(model, state, nearby, stride.position, stride.facing);
  if (!tick->skips_sensor_damage) {
    damage_sensors(model, state);
  }
  if (__builtin_expect(model->params.modulation_source == MODULATION_WALL_ANGLE, 0)) {
    float turn = model->params.drive == DRIVE_WHEELS ? (motors[1] - motors[0]) / 2 : motors[0];
    state->raw_modulation = turn * feeler_way_out(&model->feeler, from, stride.facing);
  } else {
    state->raw_modulation =
        model->params.modulation_gain * (front - front_activation(model, state));
  }
  copy_action(model, state->applied_action, &tick->action);
  // A robot that stays against a wall has crashed once.
  uint32_t events = touching && !state->touching ? EVENT_CRASH : 0;
  state->touching = touching;
  if (touching && model->params.on_contact == CONTACT_END) {
    state->base.status = EPISODE_TERMINATED;
    events = EVENT_CRASH;
  }
  return events;
}

// Judges a move of the evaluation that began at `from`, and adds its reward to `*reward`.
static inline uint32_t judge(const MazeModel *model, MazeState *state, Vector from,
                             const float *motors, Tick *tick, double *reward) {
  Vector to = position_of(state->pilot.pose);
  double progress = state->cursor.progress;
  int32_t crossings = state->judge.crossings;
  course_follow(&model->course, &state->cursor, to);
  uint32_t events =
      judge_move(&model->rules, &state->judge, from, to, state->cursor.progress, state->touching);
  double gained = (state->cursor.progress - progress) / (double)model->params.robot_speed;
  if (model->params.reward_source == REWARD_EFFORT) {
    gained = 0 - (double)drive_effort(&model->body.drive, motors[0], motors[1]);
  } else if (model->course.kind == COURSE_NONE) {
    gained = state->judge.crossings - crossings; // only a lap gate can then show progress
  }
  *reward += gained;
  tick->reward = (float)gained;
  if (events & EVENT_GOAL) {
    state->base.status = EPISODE_TERMINATED;
  }
  if (state->base.status == EPISODE_RUNNING && !maze_has_time_left(&model->base, &state->base)) {
    state->base.status = EPISODE_TRUNCATED;
    events |= EVENT_TIME_LIMIT;
  }
  return events;
}

// In training the autopilot drives, or else the teacher overrules a robot that strays. Returns
// whether either of them steered.
static inline bool drive_in_training(const MazeModel *model, MazeState *state, Tick *tick) {
  if (!maze_is_coached(model, state)) {
    tick->action = (Action){{autopilot_steer(&model->map, &model->params, &state->pilot)}};
    return true;
  }
  float correction = teacher_correct(&model->teacher, &model->map, &state->pilot);
  tick->signals[SIGNAL_COACHED] = 1;
  tick->signals[SIGNAL_CORRECTION] = correction;
  if (correction != 0) {
    tick->action = (Action){{correction}};
  }
  return correction != 0;
}

__attribute__((always_inline)) static inline uint32_t
take_tick(const MazeModel *model, MazeState *state, Tick *tick, double *reward) {
  bool training = state->phase == PHASE_TRAINING;
  Vector from = position_of(state->pilot.pose);
  bool is_guided = training && drive_in_training(model, state, tick);
  const float *motors = tick->action.values;
  Action damaged;
  if (model->damages_steering && !is_guided) {
    damaged = damaged_action(model, state, tick->action);
    motors = damaged.values;
  }
  uint32_t events = move(model, state, tick, motors);
  tick->signals[SIGNAL_MODULATION] = last_modulation(state);
  tick->signals[SIGNAL_TOUCHING] = (float)state->touching;
  if (!training) {
    return events | judge(model, state, from, motors, tick, reward);
  }
  if (is_due_for_release(model, state)) {
    release(model, state);
    events |= EVENT_RELEASE;
  }
  return events;
}

uint32_t maze_tick(const MazeModel *model, MazeState *state, Tick *tick, double *reward) {
  return take_tick(model, state, tick, reward);
}

void maze_advance(const Model *base, State *base_state, const Action *action, int64_t ticks,
                  void *scratch, Progress *progress) {
  const MazeModel *model = maze_model(base);
  const Agent *agent = &base->agent;
  const Controller *controller = agent->controller;
  MazeState *state = (MazeState *)base_state;
  Transition transition;
  uint32_t events = 0;
  int64_t done = 0;
  for (; done < ticks && !events && base_state->status == EPISODE_RUNNING; done++) {
    Tick *tick = &transition.tick;
    *tick = (Tick){0};
    copy_action(model, tick->action.values, action);
    bool has_diverged = false;
    if (controller->act && maze_robot_drives(model, state)) {
      has_diverged = !agent_act(agent, base_state, &tick->action, scratch);
    }
    bool learns = !has_diverged && controller->learn;
    if (learns) {
      begin_transition(model, state, &transition);
    }
    events = take_tick(model, state, tick, &progress->reward);
    if (learns) {
      end_transition(state, &transition);
      has_diverged = !controller->learn(agent, base_state, &transition.step, scratch);
    }
    if (has_diverged) {
      base_state->status = EPISODE_TERMINATED;
    }
  }
  progress->ticks += done;
  progress->events = events;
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
                3 * model->feeler.tests +
                (model->sensor_damage.apply ? 0.3 * (double)base->agent.interface.width : 0);
  double judging = (model->course.kind == COURSE_NONE ? 0 : 30) + 5 * (double)model->map.gate_count;
  int64_t coached =
      within(base_state->episode_tick + training - model->teacher.autopilot_ticks, 0, training);
  double teaching = (double)coached * (40 + (double)model->map.waypoint_count);
  double own = teaching + agent_cost(&base->agent, base_state, ticks, training);
  return (double)ticks * tick + (double)(ticks - training) * judging + own;
}
