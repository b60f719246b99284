// How far the robot has come, in map units. The reward is the change in that one number, so a path
// that ends where it began earns nothing unless it went round the track.
#pragma once

#include "base/error.h"
#include "maze/geometry.h"

typedef enum {
  COURSE_NONE,
  COURSE_GOAL,   // less the straight distance to the goal
  COURSE_CENTER, // around the lap centre, on the circle through the start
  COURSE_ROUTE,  // along the autopilot's route
} CourseKind;

typedef struct {
  CourseKind kind;
  const MazeMap *map;
  double lap;      // the length of one, or 0 where there are none
  double forwards; // around a centre: 1 if the start faces anticlockwise, and otherwise -1
  double *marks;   // along a route: how far each waypoint is from the first, and then `lap`
} Course;

// Where on the course the robot was last seen, which is what tells one lap from the next.
typedef struct {
  int32_t circuits;
  int32_t leg;     // of a route, named by the waypoint that it leaves
  double progress; // a cache
} Cursor;

enum { CIRCUITS_MAX = 1000000000 };

bool course_build(Course *course, const MazeMap *map, Error *error);
void course_clear(Course *course);

static inline double progress_to_goal(Vector goal, Vector position) {
  return -distance_between(point_of(position), point_of(goal));
}

double course_progress(const Course *course, const Cursor *cursor, Vector position);
// Brings the cursor up to date after a move.
void course_follow(const Course *course, Cursor *cursor, Vector position);
// The same after a jump, which counts as the shorter way round.
void course_rejoin(const Course *course, Cursor *cursor, Vector position);

static inline int32_t waypoint_after(const MazeMap *map, int32_t index) {
  return (size_t)index + 1 == map->waypoint_count ? 0 : index + 1;
}

static inline int32_t waypoint_before(const MazeMap *map, int32_t index) {
  return (index == 0 ? (int32_t)map->waypoint_count : index) - 1;
}

// The squared distance to a leg of the map's route.
double route_leg_gap(const MazeMap *map, int32_t leg, Vector position);
// The leg of the map's route that is nearest.
int32_t route_nearest_leg(const MazeMap *map, Vector position);
