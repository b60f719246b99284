#include "maze/teacher.h"

#define ROW(member, type) PARAM(Teacher, member, type)

const Param teacher_params[] = {
    {ROW(coached_share, PARAM_REAL), 0.5, 0, 1, .live = true, .source = SOURCE_ASSUMED,
     .meaning =
         "The last share of the training, in which the robot drives and the teacher corrects it."},
    {ROW(teacher_sight, PARAM_REAL), 160, 0, MAZE_COORDINATE_MAX, .live = true,
     .source = SOURCE_FITTED, .unit = "map units",
     .meaning = "How far along the autopilot's route the teacher looks." FITTED},
    {ROW(teacher_smoothing, PARAM_REAL), 290, 0, MAZE_COORDINATE_MAX, .live = true,
     .source = SOURCE_ASSUMED, .unit = "map units",
     .meaning = "The point that the teacher looks at lies between two points of the route that are "
                "this far apart, which cancels the autopilot's weaving."},
    {ROW(teacher_tolerance, PARAM_REAL), 50, 0, 180, .live = true, .source = SOURCE_FITTED,
     .unit = "degrees",
     .meaning = "The teacher steers when the robot heads more than this away from the point that "
                "the teacher looks at." FITTED},
    {0},
};

bool teacher_is_asked_for(const Controller *controller) {
  for (ParamTables table = controller->params; table && *table; table++) {
    if (*table == teacher_params) {
      return true;
    }
  }
  return false;
}

Teacher teacher_read(const Settings *settings) {
  Teacher teacher;
  settings_read(settings, teacher_params, &teacher);
  double train_ticks = settings_find(settings, "train_ticks")->value;
  teacher.autopilot_ticks = (int64_t)(train_ticks * (1 - (double)teacher.coached_share));
  return teacher;
}

// The autopilot's waypoint becomes the end of the leg that the robot is beside.
static void advance_waypoint(const MazeMap *map, Pilot *pilot) {
  Vector position = position_of(pilot->pose);
  for (size_t i = 0; i < map->waypoint_count; i++) {
    double gap = route_leg_gap(map, waypoint_before(map, pilot->waypoint), position);
    if (route_leg_gap(map, pilot->waypoint, position) > gap) {
      return;
    }
    pilot->waypoint = waypoint_after(map, pilot->waypoint);
  }
}

// `distance` along the route from the point beside the robot, and at most a lap.
static Point route_ahead(const MazeMap *map, Pilot pilot, double distance) {
  Point at =
      nearest_point(point_of(map->autopilot[waypoint_before(map, pilot.waypoint)]),
                    point_of(map->autopilot[pilot.waypoint]), point_of(position_of(pilot.pose)));
  for (size_t i = 0; i < map->waypoint_count; i++) {
    Point next = point_of(map->autopilot[pilot.waypoint]);
    double length = distance_between(at, next);
    if (distance < length) {
      return between(at, next, distance / length);
    }
    distance -= length;
    at = next;
    pilot.waypoint = waypoint_after(map, pilot.waypoint);
  }
  return at;
}

float teacher_correct(const Teacher *teacher, const MazeMap *map, Pilot *pilot) {
  advance_waypoint(map, pilot);
  float near = greater(teacher->teacher_sight - teacher->teacher_smoothing / 2, 0);
  Point mark = between(route_ahead(map, *pilot, (double)near),
                       route_ahead(map, *pilot, (double)(2 * teacher->teacher_sight - near)), 0.5);
  Vector way = {(float)mark.x - pilot->pose.x, (float)mark.y - pilot->pose.y};
  float error = wrap_angle(angle_of(way) - pilot->pose.heading);
  float tolerance = teacher->teacher_tolerance * RADIANS_PER_DEGREE;
  return (float)((error > tolerance) - (error < -tolerance));
}
