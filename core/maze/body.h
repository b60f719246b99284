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

static inline Vector position_of(Pose pose) {
  return (Vector){pose.x, pose.y};
}

// Turns by `turn` of full lock and takes a stride. Returns as body_travel does.
static inline int32_t body_drive(const Body *body, Pose *pose, Vector *facing, float turn) {
  float heading = pose->heading + unless_tiny(turn * body->full_turn);
  pose->heading = fabsf(heading) > PI ? wrap_angle(heading) : heading;
  *facing = direction(pose->heading);
  Vector position = position_of(*pose);
  Vector to = {clamp(position.x + body->stride * facing->x, -MAZE_EDGE, MAZE_EDGE),
               clamp(position.y + body->stride * facing->y, -MAZE_EDGE, MAZE_EDGE)};
  GridList near = grid_near(&body->grid, position);
  int32_t wall = NO_WALL;
  if (near.first != near.end) {
    wall = body_travel(body, &position, to);
    to = position;
  }
  pose->x = to.x;
  pose->y = to.y;
  return wall;
}
