#include "maze/driving.h"

#include "base/interleave.h"
#include "maze/episode.h"
#include "maze/robot_lanes.h"

// Copying a robot into a lane and back saves time only if it then runs for this many ticks.
enum { FEWEST_TICKS_IN_LANES = 8 };

// The rollouts that are in the lanes, and those that wait for one.
typedef struct {
  const MazeModel *model;
  int32_t phase;
  AgentLanes *lanes;
  RobotLanes *robots; // NULL where they move one by one
  LaneMask busy;
  Rollout *rollouts[AGENT_LANES];
  const float *observations[AGENT_LANES]; // an idle lane keeps its last, which is ignored
  Rollout *const *next, *const *end;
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
      if (drivers->robots) {
        robot_lanes_enter(drivers->robots, lane, rollout);
      }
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

static LaneEnds move_one_by_one(const Drivers *drivers) {
  LaneEnds ends = {0};
  for (LaneMask rest = drivers->busy; rest != 0; rest &= rest - 1) {
    size_t lane = first_lane(rest);
    const Rollout *rollout = drivers->rollouts[lane];
    move_robot(drivers, lane);
    bool is_done = !rollout_is_due(rollout) || state_of(rollout)->phase != drivers->phase;
    ends.done |= (LaneMask)is_done << lane;
    ends.terminated |= (LaneMask)(rollout->state->status == EPISODE_TERMINATED) << lane;
  }
  AgentLanes *lanes = drivers->lanes;
  Interleave *interleave = SIMD_PICK(lanes->agent->simd, interleave);
  interleave(lanes->next_observation, drivers->observations, lanes->agent->interface.width);
  return ends;
}

static void empty_lanes(Drivers *drivers, LaneMask leaving) {
  agent_lanes_leave(drivers->lanes, leaving);
  for (LaneMask rest = leaving; rest != 0; rest &= rest - 1) {
    size_t lane = first_lane(rest);
    Rollout *rollout = drivers->rollouts[lane];
    if (drivers->robots) {
      robot_lanes_leave(drivers->robots, lane, rollout);
    }
    if (agent_has_diverged(drivers->lanes->agent, rollout->state)) {
      rollout->state->status = EPISODE_TERMINATED;
    }
  }
  drivers->busy &= ~leaving;
}

// Takes one tick, and returns the lanes whose robots must now leave.
static LaneMask drive(const Drivers *drivers) {
  AgentLanes *lanes = drivers->lanes;
  bool training = drivers->phase == PHASE_TRAINING;
  LaneMask diverged = training ? 0 : agent_lanes_act(lanes);
  LaneEnds ends = drivers->robots ? drivers->robots->move(drivers->robots, lanes, drivers->busy)
                                  : move_one_by_one(drivers);
  diverged |= agent_lanes_learn(lanes, ends.terminated, training);
  return ends.done | diverged;
}

size_t driving_scratch_size(const MazeModel *model) {
  size_t size = agent_lanes_size(&model->base.agent);
  return size > 0 ? size + sizeof(RobotLanes) : 0;
}

void driving_advance(const MazeModel *model, Rollout *const *rollouts, size_t count,
                     double nanoseconds, void *scratch) {
  const MazeState *first = state_of(rollouts[0]);
  RobotLanes *robots = scratch;
  Drivers drivers = {model, first->phase, agent_lanes_start(&model->base.agent, robots + 1),
                     .next = rollouts, .end = rollouts + count};
  if (first->phase == PHASE_EVALUATION && robot_lanes_suit(model)) {
    drivers.robots = robots;
    robot_lanes_start(robots, model, rollouts[0]);
  }
  for (size_t lane = 0; lane < AGENT_LANES; lane++) {
    drivers.observations[lane] = maze_observation(model, first);
    fill_lane(&drivers, lane);
  }
  // A robot that moves in a lane costs about a quarter of one that moves alone.
  double tick_cost =
      (drivers.robots ? AGENT_LANES / 4.0 : AGENT_LANES) * maze_cost(&model->base, &first->base, 1);
  int64_t ticks = (int64_t)fmin(1 + nanoseconds / tick_cost, INT32_MAX);
  for (; ticks > 0 && __builtin_popcount(drivers.busy) >= FEWEST_IN_LANES; ticks--) {
    LaneMask done = drive(&drivers);
    if (done == 0) {
      continue;
    }
    empty_lanes(&drivers, done);
    for (LaneMask rest = done; rest != 0; rest &= rest - 1) {
      fill_lane(&drivers, first_lane(rest));
    }
  }
  empty_lanes(&drivers, drivers.busy);
}

bool driving_is_worth_lanes(const Model *model, Rollout *const *rollouts, size_t count) {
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
