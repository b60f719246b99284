// Points and segments in doubles, which stay accurate for a small robot beside a very long wall.
#pragma once

#include "maze/map.h"

typedef struct {
  double x, y;
} Point;

static inline Point point_of(Vector vector) {
  return (Point){(double)vector.x, (double)vector.y};
}

static inline Point segment_from(const Segment *segment) {
  return (Point){(double)segment->x1, (double)segment->y1};
}

static inline Point segment_to(const Segment *segment) {
  return (Point){(double)segment->x2, (double)segment->y2};
}

static inline Point minus(Point a, Point b) {
  return (Point){a.x - b.x, a.y - b.y};
}

static inline double dot(Point a, Point b) {
  return a.x * b.x + a.y * b.y;
}

static inline double cross(Point a, Point b) {
  return a.x * b.y - a.y * b.x;
}

static inline double distance_squared(Point a, Point b) {
  return dot(minus(a, b), minus(a, b));
}

static inline double distance_between(Point a, Point b) {
  return sqrt(distance_squared(a, b));
}

static inline Point between(Point from, Point to, double share) {
  return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

// How far along the segment its nearest point to `point` lies, from 0 to 1.
static inline double nearest_share(Point from, Point to, Point point) {
  Point span = minus(to, from);
  double along = dot(minus(point, from), span);
  double whole = dot(span, span);
  return along <= 0 ? 0 : along >= whole ? 1 : along / whole;
}

static inline Point nearest_point(Point from, Point to, Point point) {
  return between(from, to, nearest_share(from, to, point));
}

static inline double gap_squared(Point from, Point to, Point point) {
  return distance_squared(nearest_point(from, to, point), point);
}

// 1 if the move from `from` to `to` crosses `line` forwards, which is to the right of it, -1 if
// backwards, and otherwise 0.
static inline int crossing(const Segment *line, Point from, Point to) {
  Point first = segment_from(line);
  Point span = minus(segment_to(line), first);
  int change = (cross(minus(to, first), span) > 0) - (cross(minus(from, first), span) > 0);
  if (change == 0) {
    return 0;
  }
  Point move = minus(to, from);
  double sides = cross(move, minus(first, from)) * cross(move, minus(segment_to(line), from));
  return sides <= 0 ? change : 0;
}
