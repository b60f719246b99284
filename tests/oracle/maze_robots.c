#include "oracle/maze_robots.h"

static double range_at(const MazeMap *map, OraclePose pose, double degrees, double length) {
  return oracle_range(map, (OraclePose){pose.x, pose.y, pose.heading + degrees * M_PI / 180},
                      length);
}

void oracle_lehman_step(OracleLehman *robot, const MazeMap *map, double turn, double speed) {
  OraclePose *pose = &robot->pose;
  robot->degrees_a_tick = fmax(-3, fmin(3, robot->degrees_a_tick + turn / 2));
  robot->speed = fmax(-3, fmin(3, robot->speed + speed / 2));
  double x = pose->x + robot->speed * cos(pose->heading);
  double y = pose->y + robot->speed * sin(pose->heading);
  double clearance = oracle_clearance(map, x, y);
  robot->margin = fabs(clearance - 8);
  if (clearance >= 8) {
    pose->x = x;
    pose->y = y;
  }
  pose->heading += robot->degrees_a_tick * M_PI / 180;

  static const double angles[] = {90, 45, 0, -45, -90, 180};
  for (int ray = 0; ray < 6; ray++) {
    robot->observation[ray] = range_at(map, *pose, angles[ray], 100) / 100;
  }
  double bearing = atan2((double)map->goal.y - pose->y, (double)map->goal.x - pose->x);
  for (int slice = 0; slice < 4; slice++) {
    double off = remainder(bearing - pose->heading - slice * M_PI / 2, 2 * M_PI);
    robot->observation[6 + slice] = fabs(off) < M_PI / 4;
  }
}

static const double khepera_radius = 0.015;

static void feel(OracleKhepera *robot, Segment wall) {
  double x1 = (double)wall.x1 - robot->pose.x;
  double y1 = (double)wall.y1 - robot->pose.y;
  double dx = (double)wall.x2 - (double)wall.x1;
  double dy = (double)wall.y2 - (double)wall.y1;
  double share = fmax(0, fmin(1, -(x1 * dx + y1 * dy) / (dx * dx + dy * dy)));
  double x = x1 + share * dx;
  double y = y1 + share * dy;
  double bearing = remainder(atan2(y, x) - robot->pose.heading, 2 * M_PI);
  if (hypot(x, y) < khepera_radius && fabs(bearing) < M_PI / 2) {
    robot->observation[bearing > 0 ? 3 : 4] = 1;
  }
}

// It goes round the point on its axle's line that stands still.
void oracle_khepera_step(OracleKhepera *robot, const MazeMap *map, double left, double right) {
  OraclePose *pose = &robot->pose;
  left *= 0.025;
  right *= 0.025;
  robot->reward = -(left * left + right * right);
  robot->observation[3] = robot->observation[4] = -1;
  for (size_t i = 0; i < map->wall_count; i++) {
    feel(robot, map->walls[i]);
  }
  double turn = (right - left) / (2 * khepera_radius);
  bool is_free = oracle_clearance(map, pose->x, pose->y) >= khepera_radius;
  if (is_free && turn == 0) {
    pose->x += left * cos(pose->heading);
    pose->y += left * sin(pose->heading);
  } else if (is_free) {
    double to_centre = left / turn + khepera_radius;
    pose->x += to_centre * (sin(pose->heading + turn) - sin(pose->heading));
    pose->y -= to_centre * (cos(pose->heading + turn) - cos(pose->heading));
    pose->heading += turn;
  }
  for (int ray = 0; ray < 3; ray++) {
    robot->observation[ray] = range_at(map, *pose, 45 - 45 * ray, 0.2);
  }
}
