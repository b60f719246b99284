// One ray against one wall. A ray's nearness is the greatest over all walls, and at least half of
// 1 / length, so neither their order nor the grid matters.
#pragma once

#include "maze/map.h"

// A wall seen edge-on, or of no length, still stops the robot. So that rays see it too, one that
// spans less than this angle is replaced by a sliver across its nearer end.
static const float sliver = 1e-5f;

// A wall's ends from the robot, and the reciprocal of their cross product.
typedef struct {
  Vector first, last;
  float scale;
} Sighting;

static inline bool is_edge_on(Vector a, Vector b) {
  return fabsf(a.x * b.y - a.y * b.x) <= sliver * (a.x * b.x + a.y * b.y);
}

static inline Sighting sighting_between(Vector a, Vector b) {
  return (Sighting){a, b, 1 / (a.x * b.y - a.y * b.x)};
}

static inline Sighting sighting_of(const Segment *wall, Vector position) {
  Vector a = {wall->x1 - position.x, wall->y1 - position.y};
  Vector b = {wall->x2 - position.x, wall->y2 - position.y};
  if (__builtin_expect(is_edge_on(a, b), 0)) {
    Vector end = a.x * a.x + a.y * a.y < b.x * b.x + b.y * b.y ? a : b;
    a = (Vector){end.x + sliver * end.y, end.y - sliver * end.x};
    b = (Vector){end.x - sliver * end.y, end.y + sliver * end.x};
  }
  return sighting_between(a, b);
}

// A ray's direction on the map, from its direction as the robot sees it.
static inline Vector ray_way(Vector aim, Vector facing) {
  return (Vector){aim.x * facing.x - aim.y * facing.y, aim.x * facing.y + aim.y * facing.x};
}

// The reciprocal of the distance at which a ray's line meets the wall: negative behind the robot,
// and zero if both ends lie to one side. Walls that share a corner compute the same side for it, so
// no ray slips between them.
static inline float nearness(Sighting wall, float x, float y) {
  float first_side = x * wall.first.y - y * wall.first.x;
  float last_side = x * wall.last.y - y * wall.last.x;
  return first_side * last_side <= 0 ? (last_side - first_side) * wall.scale : 0;
}
