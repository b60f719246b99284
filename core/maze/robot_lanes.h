// A vector of robots that move and sense together, on a map so small that every robot can be tested
// against each wall that is near any of them. The geometry is that of drive.h, contact.h and ray.h,
// whose results depend neither on the order of the walls nor on walls that are out of reach. So
// each robot has the same bits as one that moves alone.
#pragma once

#include "base/agent_lanes.h"
#include "base/engine.h"
#include "maze/contact.h"
#include "maze/model.h"

// With more, the grid's short lists of walls win.
enum { LANE_WALLS_MAX = 64, LANE_RAYS_MAX = 48 };

// Of the lanes that were busy on a tick.
typedef struct {
  LaneMask done, terminated;
} LaneEnds;

typedef struct RobotLanes RobotLanes;

// The world's part of one tick of the evaluation. It reads the actions from `agent`, and fills in
// the rest of the step there.
typedef LaneEnds RobotLanesMove(RobotLanes *robots, AgentLanes *agent, LaneMask busy);

SIMD_DECLARE(RobotLanesMove, robot_lanes_move);

// Each array has a value for each lane.
struct RobotLanes {
  _Alignas(STATE_ALIGNMENT) float x[AGENT_LANES];
  float y[AGENT_LANES], heading[AGENT_LANES], facing_x[AGENT_LANES], facing_y[AGENT_LANES];
  float speed[AGENT_LANES], turn[AGENT_LANES];
  float applied_action[2][AGENT_LANES];
  float front[AGENT_LANES]; // the activation straight ahead
  float raw_modulation[AGENT_LANES];
  int32_t touching[AGENT_LANES], bumpers[AGENT_LANES];
  // Stuck for a whole tick already, so its bumpers can change no more.
  int32_t is_settled[AGENT_LANES];
  uint32_t noise_key[AGENT_LANES];

  // Each robot's RayFaults, with a row for each ray.
  int32_t ray_sources[LANE_RAYS_MAX][AGENT_LANES];
  float ray_scales[LANE_RAYS_MAX][AGENT_LANES], ray_offsets[LANE_RAYS_MAX][AGENT_LANES];

  // The judge's.
  int32_t judged_ticks[AGENT_LANES], clean_ticks[AGENT_LANES], escaped[AGENT_LANES];
  float release_x[AGENT_LANES], release_y[AGENT_LANES];
  double progress[AGENT_LANES];

  // The rollout's.
  uint32_t episode_tick[AGENT_LANES], until[AGENT_LANES];
  uint32_t events[AGENT_LANES], stopping_events[AGENT_LANES];
  double reward[AGENT_LANES];

  // The box around each wall. Past the map's last wall, the boxes are infinitely far away.
  struct {
    float low_x[LANE_WALLS_MAX], low_y[LANE_WALLS_MAX];
    float high_x[LANE_WALLS_MAX], high_y[LANE_WALLS_MAX];
  } boxes;
  WallSpan spans[LANE_WALLS_MAX];
  // A robot cannot touch, or see, a wall that was further away than this before its move.
  float touch_reach, sight_reach;
  // 0 and 1. Given constant bounds, gcc would copy the code after a clamp for each of its outcomes.
  float share_bounds[2];
  const MazeModel *model;
  RobotLanesMove *move;
};

// Whether the model's robots can move in lanes, once they have been released.
bool robot_lanes_suit(const MazeModel *model);
// Fills every lane with a copy of one robot, so that an idle lane computes on valid values.
void robot_lanes_start(RobotLanes *robots, const MazeModel *model, const Rollout *any);
void robot_lanes_enter(RobotLanes *robots, size_t lane, const Rollout *rollout);
void robot_lanes_leave(const RobotLanes *robots, size_t lane, Rollout *rollout);
