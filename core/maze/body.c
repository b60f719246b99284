#include "maze/body.h"

#include "maze/contact.h"

enum { CONTACT_HALVINGS = 12 };

bool body_build(Body *body, const MazeMap *map, const MazeParams *params, float stride,
                Error *error) {
  *body = (Body){.walls = map->walls,
                 .radius = params->robot_radius,
                 .stride = stride,
                 .kind = params->drive,
                 .contact = params->on_contact};
  body->drive = (Drive){.top_speed = params->robot_speed,
                        .full_turn = params->turn_rate * RADIANS_PER_DEGREE,
                        .speed_step = params->acceleration,
                        .turn_step = params->turn_acceleration * RADIANS_PER_DEGREE,
                        .wheel_swing = params->robot_speed / (2 * params->robot_radius)};
  // Rounding to a float can double a stride that is tiny beside the coordinates.
  double reach = (double)body->radius + 2.5 * (double)stride;
  return grid_build(&body->grid, map->walls, map->wall_count, reach, 2 * reach, error);
}

static inline bool blocks(const Segment *wall, Point from, Point to, double radius_squared) {
  Point first = segment_from(wall);
  Point last = segment_to(wall);
  double gap = gap_squared(first, last, to);
  if (gap > 2 * (radius_squared + distance_squared(from, to))) {
    return false; // further than the radius and the move together
  }
  return gap < radius_squared || crossing(wall, from, to) ||
         gap_squared(from, to, first) < radius_squared ||
         gap_squared(from, to, last) < radius_squared;
}

int32_t body_blocker(const Body *body, Vector from, Vector to) {
  double radius = (double)body->radius;
  GridList near = grid_near(&body->grid, from);
  for (uint32_t item = near.first; item < near.end; item++) {
    uint32_t wall = body->grid.items[item];
    if (blocks(&body->walls[wall], point_of(from), point_of(to), radius * radius)) {
      return (int32_t)wall;
    }
  }
  return NO_WALL;
}

// A wall that some part of a move may meet. Most often the whole move is beside the wall's face,
// away from its ends. Whether a part is blocked then depends only on how far it ends from the
// wall's line, which is far cheaper to find than what `blocks` tests.
typedef struct {
  int32_t wall;
  Point normal; // away from the wall, and as long as it
  // A move is clear if dot(normal, its end) is above the first, and blocked if below the second.
  double clear_above, blocked_below;
} Obstacle;

enum { OBSTACLES_MAX = 8 };

// Returns false if no part of the move can meet the wall. `slack` bounds how far rounding takes a
// point of the move from its line.
static inline bool find_obstacle(const Body *body, int32_t index, Point from, Point to,
                                 double slack, Obstacle *obstacle) {
  Point first = segment_from(&body->walls[index]);
  Point span = minus(segment_to(&body->walls[index]), first);
  double square = dot(span, span);
  double length = sqrt(square);
  double side = copysign(1, cross(span, minus(from, first)));
  Point normal = {-side * span.y, side * span.x};

  // These distances are all multiplied by the wall's length.
  double radius = (double)body->radius * length;
  double margin = (slack + 0x1p-40 * length) * length;
  double gap = dot(normal, minus(from, first));
  double along_from = dot(span, minus(from, first));
  double along_to = dot(span, minus(to, first));
  double least = along_from < along_to ? along_from : along_to;
  double most = along_from < along_to ? along_to : along_from;
  double reach = radius + margin;
  if ((gap > reach && dot(normal, minus(to, first)) > reach) || most < -reach ||
      least > square + reach) {
    return false;
  }
  *obstacle = (Obstacle){index, normal, HUGE_VAL, -HUGE_VAL};
  double rounding =
      0x1p-20 * slack * length + 0x1p-44 * square; // above any rounding error of `blocks`
  if (least > margin && most < square - margin && gap > radius + rounding) {
    double limit = dot(normal, first) + radius;
    obstacle->clear_above = limit + rounding;
    obstacle->blocked_below = limit - rounding;
  }
  return true;
}

__attribute__((noinline, cold)) static bool wall_blocks(const Body *body, int32_t wall, Point from,
                                                        Point to) {
  return blocks(&body->walls[wall], from, to, (double)body->radius * (double)body->radius);
}

// The same answer as body_blocker.
static inline int32_t first_obstacle(const Body *body, const Obstacle *obstacles, size_t count,
                                     Point from, Point to) {
  for (const Obstacle *obstacle = obstacles; obstacle < obstacles + count; obstacle++) {
    double height = dot(obstacle->normal, to);
    if (height < obstacle->blocked_below) {
      return obstacle->wall;
    }
    if (height <= obstacle->clear_above && wall_blocks(body, obstacle->wall, from, to)) {
      return obstacle->wall;
    }
  }
  return NO_WALL;
}

// Both coordinates in one register. gcc moves the halves of a Vector in and out of others.
typedef float Pair __attribute__((vector_size(2 * sizeof(float))));

// Finds the contact by bisection, so the place where the move stops has passed the same test as any
// other move. With more than OBSTACLES_MAX obstacles, it asks the grid each time.
__attribute__((always_inline)) static inline Arrival
bisect(const Body *body, const Obstacle *obstacles, size_t count, Vector from, Vector to) {
  Pair clear = {from.x, from.y};
  Pair blocked = {to.x, to.y};
  Pair end = blocked;
  int32_t met = NO_WALL;
#pragma GCC unroll 13 // each halving then has a branch of its own, which is easier to predict
  for (int i = 0; i <= CONTACT_HALVINGS; i++) {
    int32_t wall = count > OBSTACLES_MAX ? body_blocker(body, from, (Vector){end[0], end[1]})
                                         : first_obstacle(body, obstacles, count, point_of(from),
                                                          (Point){(double)end[0], (double)end[1]});
    if (wall != NO_WALL) {
      blocked = end;
      met = wall;
    } else if (i == 0) {
      return (Arrival){to, NO_WALL};
    } else {
      clear = end;
    }
    end = (clear + blocked) / 2;
  }
  return (Arrival){{clear[0], clear[1]}, met};
}

__attribute__((noinline)) static Arrival bisect_among(const Body *body, const Obstacle *obstacles,
                                                      size_t count, Vector from, Vector to) {
  return bisect(body, obstacles, count, from, to);
}

__attribute__((always_inline)) static inline Arrival approach(const Body *body, Vector from,
                                                              Vector to) {
  double slack =
      0x1p-19 * (double)(fabsf(from.x) + fabsf(from.y) + body->radius + 3 * body->stride);
  GridList near = grid_near(&body->grid, from);
  Obstacle obstacles[OBSTACLES_MAX + 1];
  size_t count = 0;
  for (uint32_t item = near.first; item < near.end && count <= OBSTACLES_MAX; item++) {
    int32_t wall = (int32_t)body->grid.items[item];
    count += find_obstacle(body, wall, point_of(from), point_of(to), slack, &obstacles[count]);
  }
  if (count == 0) {
    return (Arrival){to, NO_WALL};
  }
  // The compiler makes tighter code for the usual case.
  return count == 1 ? bisect(body, obstacles, 1, from, to)
                    : bisect_among(body, obstacles, count, from, to);
}

// Where the rest of the move leads without its part into the wall. It aims a little away, so that
// rounding does not catch the disc on the wall that it slides along.
static Vector slide_target(const Body *body, const Segment *wall, Vector position, Vector to) {
  Point at = point_of(position);
  Point away = minus(at, nearest_point(segment_from(wall), segment_to(wall), at));
  double gap = sqrt(dot(away, away));
  double into = -dot(minus(point_of(to), at), away) / gap;
  double push = ((into > 0 ? into : 0) + (double)body->stride / 256) / gap;
  return (Vector){to.x + (float)(away.x * push), to.y + (float)(away.y * push)};
}

Arrival body_travel(const Body *body, Vector from, Vector to) {
  Arrival arrival = approach(body, from, to);
  if (arrival.wall != NO_WALL && body->contact == CONTACT_SLIDE) {
    Vector target = slide_target(body, &body->walls[arrival.wall], arrival.position, to);
    arrival.position = approach(body, arrival.position, target).position;
  }
  return arrival;
}

// Under block and stick, moves are tested in floats. Such a move may end where the test in doubles
// finds a tiny overlap, so the test in floats decides.
int32_t body_overlap(const Body *body, Vector at) {
  int32_t wall = body_blocker(body, at, at);
  if (wall == NO_WALL || !body_moves_whole(body)) {
    return wall;
  }
  GridList near = grid_near(&body->grid, at);
  for (uint32_t item = near.first; item < near.end; item++) {
    if (wall_is_within(body->walls[body->grid.items[item]], at, body->radius)) {
      return (int32_t)body->grid.items[item];
    }
  }
  return NO_WALL;
}

// What the walls make of a whole move.
typedef struct {
  int32_t wall; // any that it meets, or NO_WALL
  bool crosses;
  int32_t bumpers;
} Collision;

static inline Collision meet_walls(const Body *body, Vector from, Vector to, Vector facing) {
  Collision collision = {NO_WALL};
  bool can_cross = body_can_cross(body);
  GridList near = grid_near(&body->grid, from);
  for (uint32_t item = near.first; item < near.end; item++) {
    Segment wall = body->walls[body->grid.items[item]];
    bool overlaps = wall_is_within(wall, to, body->radius);
    bool crosses = !overlaps && can_cross && wall_is_crossed(wall, from, to, body->stride);
    if (overlaps || crosses) {
      collision.wall = (int32_t)body->grid.items[item];
      collision.crosses |= crosses;
      collision.bumpers |= wall_bumpers(wall, from, facing);
    }
  }
  return collision;
}

static inline Pose aim(const Body *body, Pose from, Vector facing, Motion *motion,
                       const float *action) {
  Pose to;
  if (body->kind == DRIVE_INERTIAL) {
    motion->momentum = drive_accelerate(&body->drive, motion->momentum, action[0], action[1]);
    to = drive_inertial(from, facing, motion->momentum);
  } else if (body->kind == DRIVE_WHEELS) {
    to = drive_wheels(&body->drive, from, facing, action[0], action[1]);
  } else {
    to = drive_steered(&body->drive, from, action[0]);
  }
  return (Pose){clamp(to.x, -MAZE_EDGE, MAZE_EDGE), clamp(to.y, -MAZE_EDGE, MAZE_EDGE), to.heading};
}

Stride body_move(const Body *body, Pose *pose, Motion *motion, const float *action, bool touching) {
  Vector from = position_of(*pose);
  Vector facing = direction(pose->heading);
  if (touching && body->contact == CONTACT_STICK) {
    motion->bumpers = meet_walls(body, from, from, facing).bumpers;
    return (Stride){from, facing, .wall = 0};
  }
  Pose target = aim(body, *pose, facing, motion, action);
  Vector to = position_of(target);
  Collision collision = meet_walls(body, from, to, facing);
  Stride stride = {to, direction(target.heading), collision.wall};
  motion->bumpers = collision.bumpers;
  if (body->contact == CONTACT_STICK) {
    // As in Kheperax, the move into the wall is made, and the bumpers feel it a tick later.
    motion->bumpers = 0;
    stride.position = collision.crosses ? from : to;
  } else if (body->contact != CONTACT_BLOCK) {
    Arrival arrival = body_travel(body, from, to);
    stride.position = arrival.position;
    stride.wall = arrival.wall;
  } else if (collision.wall != NO_WALL) {
    stride.position = from;
  }
  *pose = (Pose){stride.position.x, stride.position.y, target.heading};
  return stride;
}

double body_cost(const Body *body, bool touching) {
  double test = 3 * body->grid.crowding;
  bool halves = touching && !body_moves_whole(body);
  return halves ? (CONTACT_HALVINGS + 2) * (3 + test / 8) : test;
}
