#include "maze/course.h"

#include <stdlib.h>

static Point waypoint(const MazeMap *map, int32_t index) {
  return point_of(map->autopilot[index]);
}

double route_leg_gap(const MazeMap *map, int32_t leg, Vector position) {
  return gap_squared(waypoint(map, leg), waypoint(map, waypoint_after(map, leg)),
                     point_of(position));
}

static bool measure_route(Course *course, Error *error) {
  const MazeMap *map = course->map;
  course->marks = calloc(map->waypoint_count + 1, sizeof *course->marks);
  if (!course->marks) {
    return FAIL_NO_MEMORY(error);
  }
  for (int32_t leg = 0; (size_t)leg < map->waypoint_count; leg++) {
    course->lap += distance_between(waypoint(map, leg), waypoint(map, waypoint_after(map, leg)));
    course->marks[leg + 1] = course->lap;
  }
  return true;
}

bool course_build(Course *course, const MazeMap *map, Error *error) {
  *course = (Course){.map = map};
  if (map->has_goal) {
    course->kind = COURSE_GOAL;
  } else if (map->has_lap_center) {
    Point arm = minus(point_of((Vector){map->start.x, map->start.y}), point_of(map->lap_center));
    course->kind = COURSE_CENTER;
    course->lap = 2 * (double)PI * fmax(sqrt(dot(arm, arm)), 1);
    course->forwards = cross(arm, point_of(direction(map->start.heading))) < 0 ? -1 : 1;
  } else if (map->waypoint_count >= 3) {
    course->kind = COURSE_ROUTE;
    return measure_route(course, error);
  }
  return true;
}

void course_clear(Course *course) {
  free(course->marks);
}

double course_progress(const Course *course, const Cursor *cursor, Vector position) {
  const MazeMap *map = course->map;
  double whole_laps = cursor->circuits * course->lap;
  switch (course->kind) {
  case COURSE_GOAL:
    return progress_to_goal(map->goal, position);
  case COURSE_CENTER: {
    Vector arm = {position.x - map->lap_center.x, position.y - map->lap_center.y};
    return whole_laps + course->forwards * course->lap * (double)(angle_of(arm) / (2 * PI));
  }
  case COURSE_ROUTE: {
    const double *mark = &course->marks[cursor->leg];
    Point to = waypoint(map, waypoint_after(map, cursor->leg));
    double share = nearest_share(waypoint(map, cursor->leg), to, point_of(position));
    return whole_laps + mark[0] + share * (mark[1] - mark[0]);
  }
  default:
    return 0;
  }
}

static void add_circuits(Cursor *cursor, int change) {
  if (abs(cursor->circuits + change) <= CIRCUITS_MAX) {
    cursor->circuits += change;
  }
}

static void take_shorter_way(const Course *course, Cursor *cursor, Vector position) {
  double progress = course_progress(course, cursor, position);
  double change = progress - cursor->progress;
  if (course->lap > 0 && fabs(change) > course->lap / 2) {
    add_circuits(cursor, change < 0 ? 1 : -1);
    progress = course_progress(course, cursor, position);
  }
  cursor->progress = progress;
}

// The cursor only steps to a neighbouring leg that is nearer. So it waits while the robot is on a
// detour, and never leaps through a wall to another part of the track.
static void step_along_route(const MazeMap *map, Cursor *cursor, Vector position) {
  int32_t after = waypoint_after(map, cursor->leg);
  int32_t before = waypoint_before(map, cursor->leg);
  double gap = route_leg_gap(map, cursor->leg, position);
  if (route_leg_gap(map, after, position) < gap) {
    add_circuits(cursor, after == 0);
    cursor->leg = after;
  } else if (route_leg_gap(map, before, position) < gap) {
    add_circuits(cursor, -(cursor->leg == 0));
    cursor->leg = before;
  }
}

void course_follow(const Course *course, Cursor *cursor, Vector position) {
  if (course->kind == COURSE_ROUTE) {
    step_along_route(course->map, cursor, position);
    cursor->progress = course_progress(course, cursor, position);
  } else {
    take_shorter_way(course, cursor, position);
  }
}

int32_t route_nearest_leg(const MazeMap *map, Vector position) {
  int32_t nearest = 0;
  double least = (double)INFINITY;
  for (int32_t leg = 0; (size_t)leg < map->waypoint_count; leg++) {
    double gap = route_leg_gap(map, leg, position);
    if (gap < least) {
      least = gap;
      nearest = leg;
    }
  }
  return nearest;
}

void course_rejoin(const Course *course, Cursor *cursor, Vector position) {
  cursor->leg = route_nearest_leg(course->map, position);
  take_shorter_way(course, cursor, position);
}
