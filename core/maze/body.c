#include "maze/body.h"

enum { CONTACT_HALVINGS = 12 };

bool body_build(Body *body, const MazeMap *map, const MazeParams *params, float stride,
                Error *error) {
  *body = (Body){.walls = map->walls,
                 .radius = params->robot_radius,
                 .stride = stride,
                 .full_turn = params->turn_rate * RADIANS_PER_DEGREE,
                 .slides = params->on_contact == CONTACT_SLIDE};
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

static inline int32_t first_blocker(const Body *body, GridList near, Vector from, Vector to) {
  double radius_squared = (double)body->radius * (double)body->radius;
  for (uint32_t item = near.first; item < near.end; item++) {
    uint32_t wall = body->grid.items[item];
    if (blocks(&body->walls[wall], point_of(from), point_of(to), radius_squared)) {
      return (int32_t)wall;
    }
  }
  return NO_WALL;
}

int32_t body_blocker(const Body *body, Vector from, Vector to) {
  return first_blocker(body, grid_near(&body->grid, from), from, to);
}

// Finds the contact by halving, so the one test that guards every move also vouches for the place
// where this one stops.
static int32_t approach(const Body *body, Vector *position, Vector to) {
  Vector from = *position;
  GridList near = grid_near(&body->grid, from);
  int32_t met = first_blocker(body, near, from, to);
  if (met == NO_WALL) {
    *position = to;
    return NO_WALL;
  }
  Vector clear = from;
  for (int i = 0; i < CONTACT_HALVINGS; i++) {
    Vector middle = {(clear.x + to.x) / 2, (clear.y + to.y) / 2};
    int32_t wall = first_blocker(body, near, from, middle);
    if (wall == NO_WALL) {
      clear = middle;
    } else {
      to = middle;
      met = wall;
    }
  }
  *position = clear;
  return met;
}

// Where the rest of the move leads without its part into the wall. It leans a little away, so that
// rounding does not catch the disc on the wall that it slides along.
static Vector slide_target(const Body *body, const Segment *wall, Vector position, Vector to) {
  Point at = point_of(position);
  Point away = minus(at, nearest_point(segment_from(wall), segment_to(wall), at));
  double gap = sqrt(dot(away, away));
  double into = -dot(minus(point_of(to), at), away) / gap;
  double push = ((into > 0 ? into : 0) + (double)body->stride / 256) / gap;
  return (Vector){to.x + (float)(away.x * push), to.y + (float)(away.y * push)};
}

int32_t body_travel(const Body *body, Vector *position, Vector to) {
  int32_t wall = approach(body, position, to);
  if (wall != NO_WALL && body->slides) {
    approach(body, position, slide_target(body, &body->walls[wall], *position, to));
  }
  return wall;
}

double body_cost(const Body *body, bool touching) {
  double test = 3 * body->grid.crowding;
  return touching ? (CONTACT_HALVINGS + 1 + body->slides) * (10 + test / 8) : test;
}
