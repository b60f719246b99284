// The centre lines of a generated track, which runs clockwise.
#pragma once

#include "base/random.h"
#include "maze/generator.h"
#include "maze/geometry.h"

enum {
  LINE_CORNERS_MAX = 96,
  BYPASSED_LEGS = 3,  // of the loop, between a fork and its merge
  LOOP_LENGTH = 8000, // of the shortest loop, whose lap takes an autopilot about 1,700 ticks
  HALF_WIDTH_MIN = 108,
  HALF_WIDTH_MAX = 128,
};

typedef struct {
  Point at;
  double half_width; // of the corridor
} Corner;

// Leg i runs from corner i to corner i + 1. A closed line repeats its first corner at its end.
typedef struct {
  Corner corners[LINE_CORNERS_MAX + 1];
  int legs;
} CenterLine;

typedef enum { DETOUR_OUTER, DETOUR_INNER, DETOUR_SIDES } DetourSide;

typedef struct {
  DetourSide side;
  int fork; // the corner of the loop where it leaves
  CenterLine line;
} Detour;

// No two corridors touch, but where they join. Every route takes the loop's first leg.
typedef struct {
  CenterLine loop;
  Detour detours[DETOURS_MAX];
  int detour_count;
} TrackPlan;

// Draws one plan; false if it is no good, as most are not.
bool track_plan_draw(TrackPlan *plan, TrackChoice choice, Random *random);

// The loop's length, as a multiple of LOOP_LENGTH.
static inline double track_scale(TrackChoice choice) {
  double room_for_detours = choice.detours > 2 ? choice.detours / 2.0 : 1;
  return choice.shape == SHAPE_WINDING ? 1.5 * room_for_detours : room_for_detours;
}

static inline double leg_length(const CenterLine *line, int leg) {
  return distance_between(line->corners[leg].at, line->corners[leg + 1].at);
}

// The unit vector to the left of the way from one point to another.
static inline Point left_of(Point from, Point to) {
  double length = distance_between(from, to);
  return (Point){(from.y - to.y) / length, (to.x - from.x) / length};
}

static inline Point moved(Point point, Point way, double distance) {
  return (Point){point.x + way.x * distance, point.y + way.y * distance};
}
