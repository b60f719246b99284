// There are two savings. Robots that the autopilot drives along the same path share that drive. And
// a controller with LaneFunctions acts and learns for a vector of robots at once.
#include "maze/batch.h"

#include "base/agent_lanes.h"
#include "base/interleave.h"
#include "maze/episode.h"

// With fewer robots, a controller is faster without lanes.
enum { FEWEST_IN_LANES = 5 };
// Copying a robot into a lane and back pays only over this many ticks.
enum { FEWEST_TICKS_IN_LANES = 8 };

static MazeState *state_of(const Rollout *rollout) {
  return (MazeState *)rollout->state;
}

// Whether all that their training depends on is the same.
static bool are_in_step(const Rollout *first, const Rollout *second) {
  const MazeState *a = state_of(first);
  const MazeState *b = state_of(second);
  bool same_task = rollout_is_due(second) && first->until == second->until &&
                   first->stops_at_events == second->stops_at_events;
  bool same_time = a->base.episode_tick == b->base.episode_tick && a->phase == b->phase;
  bool same_place = a->pilot.pose.x == b->pilot.pose.x && a->pilot.pose.y == b->pilot.pose.y &&
                    a->pilot.pose.heading == b->pilot.pose.heading &&
                    a->pilot.waypoint == b->pilot.waypoint && a->touching == b->touching;
  return same_task && same_time && same_place;
}

static void fill_lanes(float *lanes, const float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    for (size_t lane = 0; lane < AGENT_LANES; lane++) {
      lanes[i * AGENT_LANES + lane] = values[i];
    }
  }
}

// What each robot sees of a shared drive, where their sensors are damaged.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float buffers[TOGETHER_MAX][2][OBSERVATION_MAX];
  const float *before[TOGETHER_MAX], *after[TOGETHER_MAX];
} Views;

static void copy_observation(const MazeModel *model, float *to, const float *from) {
  for (size_t i = 0; i < model->base.agent.interface.width; i += LANES) {
    memcpy(to + i, from + i, LANES * sizeof(float));
  }
}

static void views_start(Views *views, const MazeModel *model, Rollout *const *rollouts,
                        size_t count) {
  size_t buffer = (size_t)rollouts[0]->state->episode_tick % 2;
  size_t size = (model->base.agent.interface.width + LANES - 1) * sizeof(float);
  for (size_t i = 0; i < count; i++) {
    memset(views->buffers[i][0], 0, size);
    memset(views->buffers[i][1], 0, size);
    copy_observation(model, views->buffers[i][buffer],
                     maze_observation(model, state_of(rollouts[i])));
  }
  for (size_t i = 0; i < TOGETHER_MAX; i++) {
    views->after[i] = views->buffers[i < count ? i : 0][buffer];
  }
}

static void views_follow(Views *views, const MazeModel *model, Rollout *const *rollouts,
                         size_t count, const Step *step) {
  const SensorDamage *damage = &model->sensor_damage;
  int64_t tick = step->tick + 1;
  for (size_t i = 0; i < count; i++) {
    float *after = views->buffers[i][tick % 2];
    copy_observation(model, after, step->next_observation);
    damage->apply(damage, rollouts[i]->state, tick, after);
    views->before[i] = views->after[i];
    views->after[i] = after;
  }
}

// Gives every lane the same step, but for any `views`. Returns false if any diverged.
static bool teach_lanes(AgentLanes *lanes, const Step *step, const Views *views) {
  const Interface *interface = &lanes->agent->interface;
  if (views) {
    Interleave *interleave = SIMD_PICK(lanes->agent->simd, interleave);
    interleave(lanes->next_observation, views->after, interface->width);
  } else {
    fill_lanes(lanes->next_observation, step->next_observation, interface->width);
  }
  fill_lanes(lanes->action, step->action, interface->action.size);
  fill_lanes(lanes->signals, step->signals, interface->signal_count);
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    lanes->tick[lane] = (int32_t)step->tick;
  }
  return agent_lanes_learn(lanes, step->terminated ? lanes->active : 0, true) == 0;
}

static bool teach_each(const Agent *agent, Rollout *const *rollouts, size_t count, Step *step,
                       const Views *views, void *scratch) {
  bool all_sound = true;
  for (size_t i = 0; agent->controller->learn && i < count; i++) {
    if (views) {
      step->observation = views->before[i];
      step->next_observation = views->after[i];
    }
    all_sound &= agent->controller->learn(agent, rollouts[i]->state, step, scratch);
  }
  return all_sound;
}

// Each of the others takes the first one's place in the maze. The first is dealt with last, since
// it may have diverged where they have not.
static void follow_leader(const MazeModel *model, Rollout *const *rollouts, size_t count) {
  for (size_t i = count; i-- > 0;) {
    MazeState *state = state_of(rollouts[i]);
    int64_t seed = state->base.seed;
    *state = *state_of(rollouts[0]);
    state->base.seed = seed;
    maze_rebuild_caches(model, state);
    rollouts[i]->events = rollouts[0]->events;
    if (agent_has_diverged(&model->base.agent, &state->base)) {
      state->base.status = EPISODE_TERMINATED;
    }
  }
}

// The autopilot drives the first, and all learn from that.
static void train_together(const MazeModel *model, Rollout *const *rollouts, size_t count,
                           int64_t ticks, void *scratch) {
  const Agent *agent = &model->base.agent;
  AgentLanes *lanes = NULL;
  if (agent->lanes_size > 0 && count >= FEWEST_IN_LANES) {
    lanes = agent_lanes_start(agent, scratch);
    for (size_t lane = 0; lane < count; lane++) {
      agent_lanes_enter(lanes, lane, rollouts[lane]->state);
    }
  }
  Rollout *leader = rollouts[0];
  MazeState *state = state_of(leader);
  Views own_views;
  Views *views = NULL;
  if (model->sensor_damage.apply && count > 1) {
    views = &own_views;
    views_start(views, model, rollouts, count);
  }
  Lesson lesson;
  bool all_sound = true;
  for (; ticks > 0 && all_sound && rollout_is_due(leader) && !maze_robot_drives(model, state);
       ticks--) {
    lesson.tick = (Tick){.spares_sensors = views != NULL};
    begin_lesson(model, state, &lesson);
    leader->events = maze_tick(model, state, &lesson.tick, &leader->reward);
    end_lesson(state, &lesson);
    if (views) {
      views_follow(views, model, rollouts, count, &lesson.step);
    }
    all_sound = lanes ? teach_lanes(lanes, &lesson.step, views)
                      : teach_each(agent, rollouts, count, &lesson.step, views, scratch);
  }
  if (lanes) {
    agent_lanes_leave(lanes, lanes->active);
  }
  follow_leader(model, rollouts, count);
}

static size_t count_in_step(const MazeModel *model, Rollout *const *rollouts, size_t count) {
  if (model->sensor_damage.apply && model->sensor_damage.damage_modulation) {
    return 1; // each then has a modulation of its own
  }
  size_t together = 1;
  while (together < TOGETHER_MAX && together < count &&
         are_in_step(rollouts[0], rollouts[together])) {
    together++;
  }
  return together;
}

static void advance_in_training(const MazeModel *model, Rollout *const *rollouts, size_t count,
                                double nanoseconds, void *scratch) {
  const State *leader = rollouts[0]->state;
  size_t together = count_in_step(model, rollouts, count);
  // If one tick of them all would overrun the time slice, they take it one by one, from the last to
  // the first. Those that are a tick ahead wait, so that all are in step again afterwards.
  bool is_awaited = together < count && rollout_is_due(rollouts[together]) &&
                    rollouts[together]->state->episode_tick == leader->episode_tick + 1;
  int64_t ticks = engine_ticks_within(&model->base, leader, is_awaited ? 1 : INT32_MAX,
                                      nanoseconds / (double)together);
  if (ticks > 0) {
    train_together(model, rollouts, together, ticks, scratch);
  } else {
    train_together(model, rollouts + together - 1, 1, 1, scratch);
  }
}

// Robots that each move through the maze by themselves, while their controller runs in lanes. All
// are in one phase.
typedef struct {
  const MazeModel *model;
  int32_t phase;
  AgentLanes *lanes;
  LaneMask busy;
  Rollout *rollouts[AGENT_LANES];
  const float *observations[AGENT_LANES]; // an idle lane keeps any that can be read
  Rollout *const *next, *const *end;      // those that wait for a lane
} Drivers;

static bool is_worth_a_lane(const Rollout *rollout, int32_t phase) {
  return rollout_is_due(rollout) && state_of(rollout)->phase == phase &&
         rollout_ticks_left(rollout) >= FEWEST_TICKS_IN_LANES;
}

static void fill_lane(Drivers *drivers, size_t lane) {
  while (drivers->next < drivers->end) {
    Rollout *rollout = *drivers->next++;
    if (is_worth_a_lane(rollout, drivers->phase)) {
      agent_lanes_enter(drivers->lanes, lane, rollout->state);
      drivers->rollouts[lane] = rollout;
      drivers->observations[lane] = maze_observation(drivers->model, state_of(rollout));
      drivers->busy |= 1U << lane;
      return;
    }
  }
}

// The world's part of a tick, for the robot in one lane.
static void move_robot(const Drivers *drivers, size_t lane) {
  AgentLanes *lanes = drivers->lanes;
  const Interface *interface = &lanes->agent->interface;
  Rollout *rollout = drivers->rollouts[lane];
  Tick tick = {0};
  for (size_t i = 0; i < interface->action.size; i++) {
    tick.action.values[i] = lanes->action[i * AGENT_LANES + lane];
  }
  lanes->tick[lane] = (int32_t)rollout->state->episode_tick;
  rollout->events = maze_tick(drivers->model, state_of(rollout), &tick, &rollout->reward);
  for (size_t i = 0; i < interface->action.size; i++) {
    lanes->action[i * AGENT_LANES + lane] = tick.action.values[i];
  }
  for (size_t i = 0; i < interface->signal_count; i++) {
    lanes->signals[i * AGENT_LANES + lane] = tick.signals[i];
  }
  lanes->reward[lane] = tick.reward;
}

// Takes one tick, and returns the lanes that have no further to go here.
static LaneMask drive(const Drivers *drivers) {
  AgentLanes *lanes = drivers->lanes;
  bool training = drivers->phase == PHASE_TRAINING;
  LaneMask diverged = training ? 0 : agent_lanes_act(lanes);
  LaneMask terminated = 0;
  LaneMask done = 0;
  for (LaneMask rest = drivers->busy; rest != 0; rest &= rest - 1) {
    size_t lane = first_lane(rest);
    const Rollout *rollout = drivers->rollouts[lane];
    move_robot(drivers, lane);
    terminated |= (LaneMask)(rollout->state->status == EPISODE_TERMINATED) << lane;
    done |= (LaneMask)(!rollout_is_due(rollout) || state_of(rollout)->phase != drivers->phase)
            << lane;
  }
  Interleave *interleave = SIMD_PICK(lanes->agent->simd, interleave);
  interleave(lanes->next_observation, drivers->observations, lanes->agent->interface.width);
  diverged |= agent_lanes_learn(lanes, terminated, training);
  for (LaneMask rest = diverged; rest != 0; rest &= rest - 1) {
    size_t lane = first_lane(rest);
    drivers->rollouts[lane]->state->status = EPISODE_TERMINATED;
  }
  return done | diverged;
}

static void advance_in_lanes(const MazeModel *model, Rollout *const *rollouts, size_t count,
                             double nanoseconds, void *scratch) {
  const MazeState *first = state_of(rollouts[0]);
  Drivers drivers = {model, first->phase, agent_lanes_start(&model->base.agent, scratch),
                     .next = rollouts, .end = rollouts + count};
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    drivers.observations[lane] = maze_observation(model, first);
    fill_lane(&drivers, lane);
  }
  double tick_cost = AGENT_LANES * maze_cost(&model->base, &first->base, 1);
  int64_t ticks = (int64_t)fmin(1 + nanoseconds / tick_cost, INT32_MAX);
  for (; ticks > 0 && __builtin_popcount(drivers.busy) >= FEWEST_IN_LANES; ticks--) {
    LaneMask done = drive(&drivers);
    agent_lanes_leave(drivers.lanes, done);
    drivers.busy &= ~done;
    for (LaneMask rest = done; rest != 0; rest &= rest - 1) {
      size_t lane = first_lane(rest);
      fill_lane(&drivers, lane);
    }
  }
  agent_lanes_leave(drivers.lanes, drivers.busy);
}

static bool are_worth_lanes(const Model *model, Rollout *const *rollouts, size_t count) {
  int32_t phase = state_of(rollouts[0])->phase;
  if (model->agent.lanes_size == 0 || !is_worth_a_lane(rollouts[0], phase)) {
    return false;
  }
  size_t found = 1;
  for (size_t i = 1; i < count && found < FEWEST_IN_LANES; i++) {
    found += is_worth_a_lane(rollouts[i], phase);
  }
  return found == FEWEST_IN_LANES;
}

void maze_advance_all(const Model *base, Rollout *const *rollouts, size_t count, double nanoseconds,
                      void *scratch) {
  const MazeModel *model = maze_model(base);
  bool autopilot_drives = !maze_robot_drives(model, state_of(rollouts[0]));
  bool shares_drive = autopilot_drives && count_in_step(model, rollouts, count) >= FEWEST_IN_LANES;
  if (!shares_drive && are_worth_lanes(base, rollouts, count)) {
    advance_in_lanes(model, rollouts, count, nanoseconds, scratch);
  } else if (autopilot_drives) {
    advance_in_training(model, rollouts, count, nanoseconds, scratch);
  } else {
    engine_advance_alone(base, rollouts[0], nanoseconds, scratch);
  }
}
