// What the parts of robot_lanes.simd.c share. Each of their loops over the lanes is short, because
// one long loop would run out of vector registers.
#pragma once

#include "base/vector.h"
#include "maze/robot_lanes.h"

#define EACH_LANE _Pragma("omp simd") for (size_t lane = 0; lane < AGENT_LANES; lane++)

static inline Pose pose_in(const RobotLanes *robots, size_t lane) {
  return (Pose){robots->x[lane], robots->y[lane], robots->heading[lane]};
}

static inline Vector position_in(const RobotLanes *robots, size_t lane) {
  return (Vector){robots->x[lane], robots->y[lane]};
}

static inline Vector facing_in(const RobotLanes *robots, size_t lane) {
  return (Vector){robots->facing_x[lane], robots->facing_y[lane]};
}

// The lanes whose flag, which is 0 or 1, is set.
static inline LaneMask lanes_where(const int32_t flags[AGENT_LANES]) {
  LaneMask lanes = 0;
  for (size_t first = 0; first < AGENT_LANES; first += SIMD_FLOATS) {
    lanes |= mask_bits(-(Ints)load(flags + first)) << first;
  }
  return lanes;
}

// Bit i stands for the map's wall i.
typedef uint64_t WallSet;
_Static_assert(LANE_WALLS_MAX <= 64, "a WallSet has a bit for each wall");

// The first wall of a set that is not empty.
static inline size_t first_wall(WallSet walls) {
  return (size_t)__builtin_ctzll(walls);
}
