// The robots' moves among the walls. This follows body_move, with masks in place of its branches.
#pragma once

#include "maze/contact.h"
#include "maze/episode.h"
#include "maze/robot_lanes_common.h"

// What one tick works out on its way.
typedef struct {
  _Alignas(STATE_ALIGNMENT) float motors[2][AGENT_LANES];
  float from_x[AGENT_LANES], from_y[AGENT_LANES];
  // Where the robot would be if it met no wall.
  float to_x[AGENT_LANES], to_y[AGENT_LANES], to_heading[AGENT_LANES];
  int32_t is_stuck[AGENT_LANES];
  int32_t overlaps[AGENT_LANES], crosses[AGENT_LANES], bumpers[AGENT_LANES];
} Moves;

static inline void take_actions(RobotLanes *robots, const AgentLanes *agent, Moves *moves) {
  const MazeModel *model = robots->model;
  for (size_t i = 0; i < 2; i++) {
    EACH_LANE {
      robots->applied_action[i][lane] = agent->action[i * AGENT_LANES + lane];
      moves->motors[i][lane] = agent->action[i * AGENT_LANES + lane];
    }
  }
  if (!model->damages_steering) {
    return;
  }
  const Damage damage = model->damage;
  bool has_wheels = model->params.drive == DRIVE_WHEELS;
  EACH_LANE {
    uint32_t key = noise_key_at(robots->noise_key[lane], robots->episode_tick[lane]);
    Vector asked = {moves->motors[0][lane], moves->motors[1][lane]};
    Vector motors = damaged_motors(&damage, has_wheels, asked, key);
    moves->motors[0][lane] = motors.x;
    moves->motors[1][lane] = motors.y;
  }
}

static inline void put_target(Moves *moves, size_t lane, Pose to) {
  moves->to_x[lane] = clamp(to.x, -MAZE_EDGE, MAZE_EDGE);
  moves->to_y[lane] = clamp(to.y, -MAZE_EDGE, MAZE_EDGE);
  moves->to_heading[lane] = to.heading;
}

static inline void aim(RobotLanes *robots, Moves *moves) {
  const Body *body = &robots->model->body;
  const Drive drive = body->drive;
  int32_t sticks = body->contact == CONTACT_STICK;
  EACH_LANE {
    moves->is_stuck[lane] = robots->touching[lane] & sticks;
    moves->from_x[lane] = robots->x[lane];
    moves->from_y[lane] = robots->y[lane];
  }
  if (body->kind == DRIVE_INERTIAL) {
    EACH_LANE {
      Momentum old = {robots->speed[lane], robots->turn[lane]};
      Momentum new = drive_accelerate(&drive, old, moves->motors[0][lane], moves->motors[1][lane]);
      robots->speed[lane] = moves->is_stuck[lane] ? old.speed : new.speed;
      robots->turn[lane] = moves->is_stuck[lane] ? old.turn : new.turn;
      put_target(moves, lane, drive_inertial(pose_in(robots, lane), facing_in(robots, lane), new));
    }
  } else if (body->kind == DRIVE_WHEELS) { // NOLINT(bugprone-branch-clone): it misreads omp loops
    EACH_LANE {
      put_target(moves, lane,
                 drive_wheels(&drive, pose_in(robots, lane), facing_in(robots, lane),
                              moves->motors[0][lane], moves->motors[1][lane]));
    }
  } else {
    EACH_LANE {
      put_target(moves, lane, drive_steered(&drive, pose_in(robots, lane), moves->motors[0][lane]));
    }
  }
  EACH_LANE {
    Pose from = pose_in(robots, lane);
    Pose to = {moves->to_x[lane], moves->to_y[lane], moves->to_heading[lane]};
    moves->to_x[lane] = moves->is_stuck[lane] ? from.x : to.x;
    moves->to_y[lane] = moves->is_stuck[lane] ? from.y : to.y;
    moves->to_heading[lane] = moves->is_stuck[lane] ? from.heading : to.heading;
  }
}

// As wall_is_within, for each robot's target.
INLINE void find_within(const RobotLanes *robots, const Moves *moves, size_t wall, float reach,
                        int32_t *restrict is_within) {
  const WallSpan span = robots->spans[wall];
  float low = robots->share_bounds[0];
  float high = robots->share_bounds[1];
  EACH_LANE {
    Vector to = {moves->to_x[lane], moves->to_y[lane]};
    float along = clamp(span_share(span, to), low, high);
    is_within[lane] = is_shorter_than(span_offset(span, to, along), reach);
  }
}

INLINE void meet_wall(const RobotLanes *robots, Moves *moves, const Segment wall, bool can_cross) {
  float radius = robots->model->body.radius;
  float stride = robots->model->body.stride;
  int32_t has_bumpers = robots->model->params.bumpers;
  EACH_LANE {
    Vector from = {moves->from_x[lane], moves->from_y[lane]};
    Vector to = {moves->to_x[lane], moves->to_y[lane]};
    int32_t overlaps = wall_is_within(wall, to, radius);
    int32_t crosses = can_cross ? wall_is_crossed(wall, from, to, stride) & !overlaps : 0;
    moves->overlaps[lane] |= overlaps;
    moves->crosses[lane] |= crosses;
    moves->bumpers[lane] |=
        wall_bumpers(wall, from, facing_in(robots, lane)) & -((overlaps | crosses) & has_bumpers);
  }
}

static inline void meet_walls(const RobotLanes *robots, WallSet nearby, Moves *moves) {
  const MazeModel *model = robots->model;
  bool can_cross = body_can_cross(&model->body);
  float reach = model->body.radius;
  _Alignas(STATE_ALIGNMENT) int32_t is_within[AGENT_LANES];
  EACH_LANE {
    moves->overlaps[lane] = moves->crosses[lane] = moves->bumpers[lane] = 0;
  }
  if (!can_cross && !model->params.bumpers) {
    for (; nearby != 0; nearby &= nearby - 1) {
      find_within(robots, moves, first_wall(nearby), reach, is_within);
      EACH_LANE {
        moves->overlaps[lane] |= is_within[lane];
      }
    }
    return;
  }

  // The tests for crossing and for bumpers cost more, so they are kept for walls that a robot
  // meets.
  if (can_cross) {
    reach = greater(reach, crossing_reach(model->body.stride));
  }
  LaneMask unsettled = ~lanes_where(robots->is_settled);
  WallSet met = 0;
  for (; nearby != 0; nearby &= nearby - 1) {
    size_t wall = first_wall(nearby);
    find_within(robots, moves, wall, reach, is_within);
    met |= (WallSet)((lanes_where(is_within) & unsettled) != 0) << wall;
  }
  for (; met != 0; met &= met - 1) {
    Segment wall = model->map.walls[first_wall(met)];
    if (can_cross) {
      meet_wall(robots, moves, wall, true);
    } else {
      meet_wall(robots, moves, wall, false);
    }
  }
}

static inline void travel(RobotLanes *robots, WallSet nearby, Moves *moves) {
  const MazeModel *model = robots->model;
  meet_walls(robots, nearby, moves);
  int32_t sticks = model->body.contact == CONTACT_STICK;
  EACH_LANE {
    int32_t meets = moves->overlaps[lane] | moves->crosses[lane];
    int32_t touching = meets | moves->is_stuck[lane];
    int32_t stays = moves->crosses[lane] | (meets & !sticks);
    Vector from = position_in(robots, lane);
    Vector to = {moves->to_x[lane], moves->to_y[lane]};
    robots->x[lane] = stays ? from.x : to.x;
    robots->y[lane] = stays ? from.y : to.y;
    robots->heading[lane] = moves->to_heading[lane];
    int32_t pressed = moves->bumpers[lane] & -(moves->is_stuck[lane] | !sticks);
    int32_t kept = robots->bumpers[lane];
    robots->bumpers[lane] = robots->is_settled[lane] ? kept : pressed;
    robots->is_settled[lane] = moves->is_stuck[lane];
    robots->events[lane] = (uint32_t)(touching & !robots->touching[lane]) * EVENT_CRASH;
    robots->touching[lane] = touching;
  }
  EACH_LANE {
    Vector facing = direction(robots->heading[lane]);
    robots->facing_x[lane] = facing.x;
    robots->facing_y[lane] = facing.y;
  }
}
