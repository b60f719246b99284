// It saves time in two ways. Robots that the autopilot drives along the same path share that drive.
// A controller with LaneFunctions acts and learns for a vector of robots at once; see driving.h.
#include "maze/batch.h"

#include "base/agent_lanes.h"
#include "base/interleave.h"
#include "maze/driving.h"
#include "maze/episode.h"

// Whether the autopilot would drive both along the same path, and stop at the same tick.
static bool can_share_drive(const Rollout *first, const Rollout *second) {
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

// Each robot's own observations of a shared drive, before and after a move. They differ when the
// sensors are damaged, because each seed gives other faults and noise.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float buffers[TOGETHER_MAX][2][OBSERVATION_MAX];
  const float *before[TOGETHER_MAX], *after[TOGETHER_MAX];
} DamagedObservations;

static void damaged_start(DamagedObservations *damaged, const MazeModel *model,
                          Rollout *const *rollouts, size_t count) {
  size_t buffer = (size_t)rollouts[0]->state->episode_tick % 2;
  size_t size = (model->base.agent.interface.width + LANES - 1) * sizeof(float);
  for (size_t i = 0; i < count; i++) {
    memset(damaged->buffers[i][1 - buffer], 0, size);
    memcpy(damaged->buffers[i][buffer], maze_observation(model, state_of(rollouts[i])), size);
  }
  for (size_t i = 0; i < TOGETHER_MAX; i++) {
    damaged->after[i] = damaged->buffers[i < count ? i : 0][buffer];
  }
}

static void damaged_update(DamagedObservations *damaged, const MazeModel *model,
                           Rollout *const *rollouts, size_t count, const Step *step) {
  const SensorDamage *damage = &model->sensor_damage;
  int64_t tick = step->tick + 1;
  for (size_t i = 0; i < count; i++) {
    float *after = damaged->buffers[i][tick % 2];
    damage->apply(damage, rollouts[i]->state, tick, step->next_observation, after);
    damaged->before[i] = damaged->after[i];
    damaged->after[i] = after;
  }
}

// Gives every lane the same step, with its own observation if `damaged` is not NULL. Returns false
// if any robot diverged.
static bool learn_in_lanes(AgentLanes *lanes, const Step *step,
                           const DamagedObservations *damaged) {
  const Interface *interface = &lanes->agent->interface;
  if (damaged) {
    Interleave *interleave = SIMD_PICK(lanes->agent->simd, interleave);
    interleave(lanes->next_observation, damaged->after, interface->width);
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

static bool learn_one_by_one(const Agent *agent, Rollout *const *rollouts, size_t count, Step *step,
                             const DamagedObservations *damaged, void *scratch) {
  bool none_diverged = true;
  for (size_t i = 0; agent->controller->learn && i < count; i++) {
    if (damaged) {
      step->observation = damaged->before[i];
      step->next_observation = damaged->after[i];
    }
    none_diverged &= agent->controller->learn(agent, rollouts[i]->state, step, scratch);
  }
  return none_diverged;
}

// Copies the world's part of the first robot's state to the others. The first is handled last,
// because if only it has diverged, its status must not be copied.
static void copy_leader(const MazeModel *model, Rollout *const *rollouts, size_t count) {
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
  DamagedObservations storage;
  DamagedObservations *damaged = NULL;
  if (model->sensor_damage.apply && count > 1) {
    damaged = &storage;
    damaged_start(damaged, model, rollouts, count);
  }
  Transition transition;
  bool none_diverged = true;
  for (; ticks > 0 && none_diverged && rollout_is_due(leader) && !maze_robot_drives(model, state);
       ticks--) {
    transition.tick = (Tick){.skips_sensor_damage = damaged != NULL};
    begin_transition(model, state, &transition);
    leader->events = maze_tick(model, state, &transition.tick, &leader->reward);
    end_transition(state, &transition);
    if (damaged) {
      damaged_update(damaged, model, rollouts, count, &transition.step);
    }
    none_diverged =
        lanes ? learn_in_lanes(lanes, &transition.step, damaged)
              : learn_one_by_one(agent, rollouts, count, &transition.step, damaged, scratch);
  }
  if (lanes) {
    agent_lanes_leave(lanes, lanes->active);
  }
  copy_leader(model, rollouts, count);
}

static size_t count_sharing_drive(const MazeModel *model, Rollout *const *rollouts, size_t count) {
  if (model->sensor_damage.apply && model->sensor_damage.damage_modulation) {
    return 1; // each then has a modulation of its own
  }
  size_t together = 1;
  while (together < TOGETHER_MAX && together < count &&
         can_share_drive(rollouts[0], rollouts[together])) {
    together++;
  }
  return together;
}

static void advance_in_training(const MazeModel *model, Rollout *const *rollouts, size_t count,
                                double nanoseconds, void *scratch) {
  const State *leader = rollouts[0]->state;
  size_t together = count_sharing_drive(model, rollouts, count);
  // If one tick of them all would overrun the time slice, they take it one by one, from the last to
  // the first. Those that are a tick ahead wait, so that all are in step again afterwards.
  bool others_are_ahead = together < count && rollout_is_due(rollouts[together]) &&
                          rollouts[together]->state->episode_tick == leader->episode_tick + 1;
  int64_t ticks = engine_ticks_within(&model->base, leader, others_are_ahead ? 1 : INT32_MAX,
                                      nanoseconds / (double)together);
  if (ticks > 0) {
    train_together(model, rollouts, together, ticks, scratch);
  } else {
    train_together(model, rollouts + together - 1, 1, 1, scratch);
  }
}

void maze_advance_all(const Model *base, Rollout *const *rollouts, size_t count, double nanoseconds,
                      void *scratch) {
  const MazeModel *model = maze_model(base);
  bool autopilot_drives = !maze_robot_drives(model, state_of(rollouts[0]));
  bool shares_drive =
      autopilot_drives && count_sharing_drive(model, rollouts, count) >= FEWEST_IN_LANES;
  if (!shares_drive && driving_is_worth_lanes(base, rollouts, count)) {
    driving_advance(model, rollouts, count, nanoseconds, scratch);
  } else if (autopilot_drives) {
    advance_in_training(model, rollouts, count, nanoseconds, scratch);
  } else {
    engine_advance_in_stage(base, rollouts[0], nanoseconds, scratch);
  }
}
