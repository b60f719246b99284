#include "oracle/maze.h"

static const double full_turn = 4 * M_PI / 180;

typedef struct {
  double x1, y1, x2, y2;
} Line;

static Line line_of(Segment segment) {
  return (Line){(double)segment.x1, (double)segment.y1, (double)segment.x2, (double)segment.y2};
}

double oracle_range(const MazeMap *map, OraclePose ray, double length) {
  double dx = cos(ray.heading);
  double dy = sin(ray.heading);
  for (size_t i = 0; i < map->wall_count; i++) {
    Line wall = line_of(map->walls[i]);
    double ex = wall.x2 - wall.x1;
    double ey = wall.y2 - wall.y1;
    double determinant = dx * ey - dy * ex;
    if (determinant == 0) {
      continue;
    }
    double along_ray = ((wall.x1 - ray.x) * ey - (wall.y1 - ray.y) * ex) / determinant;
    double along_wall = ((wall.x1 - ray.x) * dy - (wall.y1 - ray.y) * dx) / determinant;
    if (along_ray >= 0 && along_ray < length && along_wall >= 0 && along_wall <= 1) {
      length = along_ray;
    }
  }
  return length;
}

double oracle_clearance(const MazeMap *map, double x, double y) {
  double least = HUGE_VAL;
  for (size_t i = 0; i < map->wall_count; i++) {
    Line wall = line_of(map->walls[i]);
    double ex = wall.x2 - wall.x1;
    double ey = wall.y2 - wall.y1;
    double squared = ex * ex + ey * ey;
    double along = squared > 0 ? ((x - wall.x1) * ex + (y - wall.y1) * ey) / squared : 0;
    along = along < 0 ? 0 : along > 1 ? 1 : along;
    double dx = wall.x1 + along * ex - x;
    double dy = wall.y1 + along * ey - y;
    least = dx * dx + dy * dy < least ? dx * dx + dy * dy : least;
  }
  return sqrt(least);
}

static double side(Line line, double x, double y) {
  return (x - line.x1) * (line.y2 - line.y1) - (y - line.y1) * (line.x2 - line.x1);
}

bool oracle_meets(Segment segment, OraclePose from, OraclePose to) {
  Line line = line_of(segment);
  Line path = {from.x, from.y, to.x, to.y};
  return (side(line, from.x, from.y) > 0) != (side(line, to.x, to.y) > 0) &&
         side(path, line.x1, line.y1) * side(path, line.x2, line.y2) <= 0;
}

OracleSensors oracle_sense(const MazeMap *map, OraclePose pose) {
  OracleSensors sensors;
  for (int ray = 0; ray < ORACLE_RAYS; ray++) {
    double heading = pose.heading + M_PI / 2 - M_PI * ray / (ORACLE_RAYS - 1);
    sensors.rays[ray] = 1 - oracle_range(map, (OraclePose){pose.x, pose.y, heading}, 200) / 200;
  }
  int counts[ORACLE_CRUMB_SENSORS] = {0};
  for (size_t i = 0; i < map->crumb_count; i++) {
    double dx = (double)map->crumbs[i].x - pose.x;
    double dy = (double)map->crumbs[i].y - pose.y;
    double distance = sqrt(dx * dx + dy * dy);
    if (distance > 400) {
      continue;
    }
    double from_left = M_PI / 2 - remainder(atan2(dy, dx) - pose.heading, 2 * M_PI);
    if (from_left >= 0 && from_left < M_PI) {
      int ring = (distance >= 132.5) + (distance >= 268.5);
      counts[ring * ORACLE_SLICES + (int)(from_left / M_PI * ORACLE_SLICES)]++;
    }
  }
  static const double levels[] = {0, 0.33, 0.67, 1};
  for (int i = 0; i < ORACLE_CRUMB_SENSORS; i++) {
    sensors.crumbs[i] = levels[counts[i] < 3 ? counts[i] : 3];
  }
  return sensors;
}

static OraclePose moved(OraclePose pose, double turn) {
  double heading = pose.heading + full_turn * turn;
  return (OraclePose){pose.x + 5 * cos(heading), pose.y + 5 * sin(heading), heading};
}

void oracle_drive(const MazeMap *map, OracleLesson *lesson) {
  OraclePose pose = {(double)map->start.x, (double)map->start.y, (double)map->start.heading};
  const Vector *target = map->autopilot;
  lesson->sensors[0] = oracle_sense(map, pose);
  for (int tick = 0; tick < ORACLE_TRAIN_TICKS; tick++) {
    if (hypot((double)target->x - pose.x, (double)target->y - pose.y) < 40) {
      target = target + 1 == map->autopilot + map->waypoint_count ? map->autopilot : target + 1;
    }
    double bearing = atan2((double)target->y - pose.y, (double)target->x - pose.x);
    double error = remainder(bearing - pose.heading, 2 * M_PI);
    lesson->turns[tick] = fmax(-1, fmin(0.2 * error / full_turn, 1));
    pose = moved(pose, lesson->turns[tick]);
    lesson->sensors[tick + 1] = oracle_sense(map, pose);
  }
  lesson->release = pose;
}

const char *oracle_evaluate(const OracleNetwork *network, const MazeMap *map, OraclePose release) {
  OraclePose pose = release;
  int laps = 0;
  bool detour = false;
  bool escaped = false;
  for (int tick = 1; tick <= ORACLE_EVAL_TICKS; tick++) {
    OracleSensors sensors = oracle_sense(map, pose);
    OraclePose next = moved(pose, oracle_steer(network, &sensors));
    if (oracle_clearance(map, next.x, next.y) < 10) {
      return escaped ? "failed" : "immediate_failure";
    }
    for (const Gate *gate = map->gates; gate < map->gates + map->gate_count; gate++) {
      if (oracle_meets(gate->line, pose, next)) {
        int way = side(line_of(gate->line), next.x, next.y) > 0 ? 1 : -1;
        laps += gate->kind == GATE_LAP ? way : 0;
        detour |= gate->kind == GATE_DETOUR;
      }
    }
    pose = next;
    escaped |= tick <= 600 && hypot(pose.x - release.x, pose.y - release.y) >= 400;
  }
  if (laps >= (detour ? 3 : 5)) {
    return detour ? "detour" : "optimal";
  }
  return escaped ? "failed" : "immediate_failure";
}
