// What one wall does to a move that is taken whole or not at all, as under block and stick. The
// results of several walls are joined with |, so neither their order nor the grid matters. These
// are in float32 and have no branches, so a robot in a vector lane gets the same bits as one alone.
#pragma once

#include "maze/map.h"

enum { BUMPER_LEFT = 1, BUMPER_RIGHT = 2 };

// A wall, with what finding its nearest point needs.
typedef struct {
  Vector start, span;
  float per_square;
} WallSpan;

static inline WallSpan wall_span(Segment wall) {
  Vector span = {wall.x2 - wall.x1, wall.y2 - wall.y1};
  float per_square = 1 / greater(span.x * span.x + span.y * span.y, 1e-30f);
  return (WallSpan){{wall.x1, wall.y1}, span, per_square};
}

// How far along the wall's line its nearest point to `at` lies. The wall itself runs from 0 to 1.
static inline float span_share(WallSpan wall, Vector at) {
  Vector first = {wall.start.x - at.x, wall.start.y - at.y};
  return -(first.x * wall.span.x + first.y * wall.span.y) * wall.per_square;
}

static inline Vector span_offset(WallSpan wall, Vector at, float along) {
  Vector first = {wall.start.x - at.x, wall.start.y - at.y};
  return (Vector){first.x + along * wall.span.x, first.y + along * wall.span.y};
}

static inline bool is_shorter_than(Vector offset, float distance) {
  return offset.x * offset.x + offset.y * offset.y < distance * distance;
}

// From a point to the nearest point of a wall.
static inline Vector wall_offset(Segment wall, Vector at) {
  WallSpan span = wall_span(wall);
  return span_offset(span, at, clamp(span_share(span, at), 0, 1));
}

static inline bool wall_is_within(Segment wall, Vector at, float distance) {
  return is_shorter_than(wall_offset(wall, at), distance);
}

// A move of at most `stride` that crosses a wall ends within this of it.
static inline float crossing_reach(float stride) {
  return 1.1f * stride;
}

// Whether a move of at most `stride` takes the robot's centre through the wall. If the stride is
// under 0.9 of the radius, the disc then overlaps the wall too, and this need not be asked.
static inline bool wall_is_crossed(Segment wall, Vector from, Vector to, float stride) {
  Vector span = {wall.x2 - wall.x1, wall.y2 - wall.y1};
  Vector move = {to.x - from.x, to.y - from.y};
  Vector first = {wall.x1 - from.x, wall.y1 - from.y};
  Vector last = {wall.x2 - from.x, wall.y2 - from.y};
  bool was_left = span.x * first.y < span.y * first.x;
  bool is_left = span.x * (wall.y1 - to.y) < span.y * (wall.x1 - to.x);
  bool first_is_left = move.x * first.y > move.y * first.x;
  bool last_is_left = move.x * last.y > move.y * last.x;
  // Rounding can make a far wall seem crossed, if it is in line with the move.
  return (was_left != is_left) & (first_is_left != last_is_left) &
         wall_is_within(wall, to, crossing_reach(stride));
}

// The bumpers that a touched wall presses. Each covers a quarter of the disc, from straight ahead
// to its side, so a wall behind presses neither.
static inline int32_t wall_bumpers(Segment wall, Vector at, Vector facing) {
  Vector offset = wall_offset(wall, at);
  bool is_ahead = facing.x * offset.x + facing.y * offset.y > 0;
  float left = facing.x * offset.y - facing.y * offset.x;
  return (is_ahead & (left >= 0)) * BUMPER_LEFT | (is_ahead & (left <= 0)) * BUMPER_RIGHT;
}
