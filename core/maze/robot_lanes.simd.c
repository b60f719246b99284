// One tick of the robots in lanes: they move, they sense, and the move is judged as in judge_move.
#include "maze/robot_lanes.h"
#include "maze/robot_lanes_body.h"
#include "maze/robot_lanes_sensors.h"

typedef struct {
  float low, high;
} Extent;

static inline Extent extent_of(const float values[AGENT_LANES]) {
  _Static_assert(AGENT_LANES == 16, "the values are taken as four rows of four");
  float low[4], high[4];
#pragma omp simd
  for (size_t i = 0; i < 4; i++) {
    low[i] = lesser(lesser(values[i], values[i + 4]), lesser(values[i + 8], values[i + 12]));
    high[i] = greater(greater(values[i], values[i + 4]), greater(values[i + 8], values[i + 12]));
  }
  return (Extent){lesser(lesser(low[0], low[1]), lesser(low[2], low[3])),
                  greater(greater(high[0], high[1]), greater(high[2], high[3]))};
}

// Along one axis, from the robots to each of a vector of walls; 0 where they overlap.
static inline Floats gaps_to(Extent robots, const float *lows, const float *highs) {
  return at_least(at_least(load(lows) - robots.high, robots.low - load(highs)), splat(0));
}

typedef struct {
  WallSet to_touch, to_see;
} NearbyWalls;

// The walls that can matter on this tick: those whose boxes are near the box around all the robots.
static inline NearbyWalls find_nearby_walls(const RobotLanes *robots) {
  Extent x = extent_of(robots->x);
  Extent y = extent_of(robots->y);
  NearbyWalls nearby = {0};
  for (size_t first = 0; first < robots->model->map.wall_count; first += SIMD_FLOATS) {
    Floats across = gaps_to(x, robots->boxes.low_x + first, robots->boxes.high_x + first);
    Floats up = gaps_to(y, robots->boxes.low_y + first, robots->boxes.high_y + first);
    Floats squares = across * across + up * up;
    nearby.to_touch |= (WallSet)mask_bits(squares <= robots->touch_reach * robots->touch_reach)
                       << first;
    nearby.to_see |= (WallSet)mask_bits(squares <= robots->sight_reach * robots->sight_reach)
                     << first;
  }
  return nearby;
}

static inline void count_ticks(RobotLanes *robots, AgentLanes *agent) {
  const MazeParams *params = &robots->model->params;
  int32_t escape_ticks = params->escape_ticks;
  _Alignas(STATE_ALIGNMENT) int32_t may_escape[AGENT_LANES];
  EACH_LANE {
    agent->tick[lane] = (int32_t)robots->episode_tick[lane]++;
    int32_t is_clean =
        (robots->clean_ticks[lane] == robots->judged_ticks[lane]) & !robots->touching[lane];
    robots->clean_ticks[lane] += is_clean;
    robots->judged_ticks[lane]++;
    may_escape[lane] =
        is_clean & !robots->escaped[lane] & (robots->judged_ticks[lane] <= escape_ticks);
  }
  if (lanes_where(may_escape) == 0) {
    return;
  }
  float distance = params->escape_distance;
  EACH_LANE {
    Vector release = {robots->release_x[lane], robots->release_y[lane]};
    robots->escaped[lane] |=
        may_escape[lane] & has_escaped(release, position_in(robots, lane), distance);
  }
}

// Few moves end near the goal, and only those are given the exact test.
static inline void watch_goal(RobotLanes *robots, const Moves *moves) {
  const MazeModel *model = robots->model;
  float near = 1.01f * (model->map.goal_radius + (float)longest_move(&model->params));
  _Alignas(STATE_ALIGNMENT) int32_t is_near[AGENT_LANES];
  EACH_LANE {
    Vector offset = {model->map.goal.x - robots->x[lane], model->map.goal.y - robots->y[lane]};
    is_near[lane] = is_shorter_than(offset, near);
  }
  for (LaneMask rest = lanes_where(is_near); rest != 0; rest &= rest - 1) {
    size_t lane = first_lane(rest);
    Vector from = {moves->from_x[lane], moves->from_y[lane]};
    if (reaches_goal(&model->map, from, position_in(robots, lane))) {
      robots->events[lane] |= EVENT_GOAL;
    }
  }
}

static inline void add_reward(RobotLanes *robots, AgentLanes *agent, size_t lane, double gained) {
  robots->reward[lane] += gained;
  agent->reward[lane] = (float)gained;
}

// With no goal and no reward for effort, every reward stays zero.
static inline void reward(RobotLanes *robots, AgentLanes *agent, const Moves *moves) {
  const MazeModel *model = robots->model;
  if (model->params.reward_source == REWARD_EFFORT) {
    const Drive drive = model->body.drive;
    EACH_LANE {
      float effort = drive_effort(&drive, moves->motors[0][lane], moves->motors[1][lane]);
      add_reward(robots, agent, lane, 0 - (double)effort);
    }
  } else if (model->course.kind == COURSE_GOAL) {
    Vector goal = model->map.goal;
    double speed = (double)model->params.robot_speed;
    EACH_LANE {
      double progress = progress_to_goal(goal, position_in(robots, lane));
      add_reward(robots, agent, lane, (progress - robots->progress[lane]) / speed);
      robots->progress[lane] = progress;
    }
  }
}

static inline LaneEnds find_ends(RobotLanes *robots, LaneMask busy) {
  int32_t eval_ticks = robots->model->params.eval_ticks;
  _Alignas(STATE_ALIGNMENT) int32_t is_done[AGENT_LANES], is_at_goal[AGENT_LANES];
  EACH_LANE {
    uint32_t events = robots->events[lane];
    is_at_goal[lane] = (events & EVENT_GOAL) != 0;
    uint32_t times_out = (robots->judged_ticks[lane] >= eval_ticks) & !is_at_goal[lane];
    robots->events[lane] = events |= times_out * EVENT_TIME_LIMIT;
    is_done[lane] = ((events & robots->stopping_events[lane]) != 0) |
                    (robots->episode_tick[lane] >= robots->until[lane]);
  }
  return (LaneEnds){lanes_where(is_done) & busy, lanes_where(is_at_goal) & busy};
}

// The order lets the processor overlap long chains of dependent steps with other work. The radar's
// chain runs beside the rays, and the judging beside the start of the controller's next call.
LaneEnds SIMD_NAME(robot_lanes_move)(RobotLanes *restrict robots, AgentLanes *restrict agent,
                                     LaneMask busy) {
  NearbyWalls nearby = find_nearby_walls(robots);
  Moves moves;
  take_actions(robots, agent, &moves);
  aim(robots, &moves);
  travel(robots, nearby.to_touch, &moves);
  sense_goal_and_bumpers(robots, agent);
  sense_walls(robots, nearby.to_see, agent);
  count_ticks(robots, agent);
  damage_sensors(robots, agent);
  if (robots->model->course.kind == COURSE_GOAL) {
    watch_goal(robots, &moves);
  }
  reward(robots, agent, &moves);
  return find_ends(robots, busy);
}
