// The robot's disc among the walls. Its whole path is tested, so no speed takes it through one.
#pragma once

#include "learn/lanes.h"
#include "maze/grid.h"
#include "maze/params.h"

// On a map with no outer wall, the robot goes no further than this.
enum { MAZE_EDGE = 2 * MAZE_COORDINATE_MAX };

typedef struct {
  const Segment *walls;
  Grid grid;
  float radius;
  float stride;    // the longest move that may be tested
  float full_turn; // in radians
  bool slides;
} Body;

bool body_build(Body *body, const MazeMap *map, const MazeParams *params, float stride,
                Error *error);

enum { NO_WALL = -1 };

// A wall that the disc would overlap on its way, or NO_WALL. The disc is clear at `from`, unless
// that is also `to`.
int32_t body_blocker(const Body *body, Vector from, Vector to);

// Goes as far toward `to` as the walls allow, and returns the wall that was met, or NO_WALL.
int32_t body_travel(const Body *body, Vector *position, Vector to);

// About the nanoseconds of a move, which is far dearer against a wall.
double body_cost(const Body *body, bool touching);

static inline Vector position_of(Pose pose) {
  return (Vector){pose.x, pose.y};
}

// Where a move leaves the robot.
typedef struct {
  Vector position, facing;
  int32_t wall; // that it met, or NO_WALL
} Stride;

// Turns by `turn` of full lock, and goes forward.
static inline Stride body_drive(const Body *body, Pose *pose, float turn) {
  Vector from = position_of(*pose);
  float heading = pose->heading + turn * body->full_turn;
  if (fabsf(heading) > PI || fabsf(heading) < 0x1p-24f) {
    heading = unless_tiny(wrap_angle(heading));
  }
  Vector facing = direction(heading);
  Stride stride = {
      {from.x + body->stride * facing.x, from.y + body->stride * facing.y}, facing, NO_WALL};

  GridList near = grid_near(&body->grid, from);
  if (near.first != near.end ||
      greater(fabsf(stride.position.x), fabsf(stride.position.y)) > MAZE_EDGE) {
    Vector to = {clamp(stride.position.x, -MAZE_EDGE, MAZE_EDGE),
                 clamp(stride.position.y, -MAZE_EDGE, MAZE_EDGE)};
    Vector reached = from;
    stride.wall = body_travel(body, &reached, to);
    stride.position = reached;
  }
  *pose = (Pose){stride.position.x, stride.position.y, heading};
  return stride;
}
