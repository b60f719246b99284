// The robot's disc among the walls. Its whole path is tested, so no speed takes it through one.
#pragma once

#include "maze/drive.h"
#include "maze/grid.h"
#include "maze/params.h"

// On a map with no outer wall, the robot goes no further than this.
enum { MAZE_EDGE = 2 * MAZE_COORDINATE_MAX };

typedef struct {
  const Segment *walls;
  Grid grid;
  float radius;
  float stride; // the longest move that may be tested
  DriveKind kind;
  Drive drive;
  Contact contact;
} Body;

bool body_build(Body *body, const MazeMap *map, const MazeParams *params, float stride,
                Error *error);

enum { NO_WALL = -1 };

// A wall that the disc would overlap on its way, or NO_WALL. The disc is clear at `from`, unless
// that is also `to`.
int32_t body_blocker(const Body *body, Vector from, Vector to);

// A wall that the disc overlaps at `at`, or NO_WALL. It uses the same test as the robot's moves.
int32_t body_overlap(const Body *body, Vector at);

typedef struct {
  Vector position;
  int32_t wall; // that was met, or NO_WALL
} Arrival;

// Goes as far toward `to` as the walls allow.
Arrival body_travel(const Body *body, Vector from, Vector to);

// About the nanoseconds of a move, which costs far more against a wall.
double body_cost(const Body *body, bool touching);

static inline Vector position_of(Pose pose) {
  return (Vector){pose.x, pose.y};
}

// Where a move leaves the robot.
typedef struct {
  Vector position, facing;
  int32_t wall; // that it met, or NO_WALL; for a robot that is stuck, always 0
} Stride;

// Turns by a share of the sharpest turn, and goes forward as far as the walls allow.
static inline Stride body_drive(const Body *body, Pose *pose, float turn) {
  Vector from = position_of(*pose);
  // As drive_steered, but with a branch, so that a robot alone wraps its heading only when needed.
  float heading = pose->heading + turn * body->drive.full_turn;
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
    Arrival arrival = body_travel(body, from, to);
    stride.position = arrival.position;
    stride.wall = arrival.wall;
  }
  *pose = (Pose){stride.position.x, stride.position.y, heading};
  return stride;
}

// Whether a move that meets a wall is made either in full or not at all, and never in part.
static inline bool body_moves_whole(const Body *body) {
  return body->contact == CONTACT_BLOCK || body->contact == CONTACT_STICK;
}

// Whether one move can take the disc right through a wall.
static inline bool body_can_cross(const Body *body) {
  return body->stride >= 0.9f * body->radius;
}

// What a body keeps from one move to the next, beside its pose.
typedef struct {
  Momentum momentum;
  int32_t bumpers; // a bit for each that is pressed
} Motion;

// A move of any drive, under any rule of contact. `touching` is of the move before.
Stride body_move(const Body *body, Pose *pose, Motion *motion, const float *action, bool touching);
