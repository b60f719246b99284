#include "maze/autopilot.h"

#include "base/random.h"
#include "maze/contact.h"

// The path settles within a lap or two, but each lap meets the waypoints a little differently. So
// an autopilot that has come close to a wall is rehearsed to the end of its training. Work counts
// ticks and tests against a wall; a crash past that bound ends its episode like any other.
enum { REHEARSED_LAPS = 3, REHEARSED_TICKS = 3000, WORK_MAX = 1 << 23 };

// Reservoir sampling: every tick offered is as likely as any other to be kept.
static void offer_start(Starts *starts, Pilot pilot, uint32_t tick, Random *random) {
  size_t slot = starts->count < STARTS_MAX ? starts->count++ : random_below(random, tick + 1);
  if (slot < STARTS_MAX) {
    starts->pilots[slot] = pilot;
  }
}

// Waypoints and walls are numbered as they are in the map's lists, from 0.
static bool refuse_crash(const MazeMap *map, Pilot pilot, int32_t wall, Error *error) {
  Vector target = map->autopilot[pilot.waypoint];
  return FAIL(error, ERROR_INVALID, "map.autopilot",
              "the autopilot crashes into walls[%d] at (%g, %g), on its way to the waypoint "
              "autopilot[%d] at (%g, %g)",
              wall, (double)pilot.pose.x, (double)pilot.pose.y, pilot.waypoint, (double)target.x,
              (double)target.y);
}

static bool refuse_circling(const MazeMap *map, Pilot pilot, Error *error) {
  Vector target = map->autopilot[pilot.waypoint];
  return FAIL(error, ERROR_INVALID, "map.autopilot",
              "the autopilot circles the waypoint autopilot[%d] at (%g, %g) and never reaches it; "
              "move it, or raise waypoint_radius or turn_rate",
              pilot.waypoint, (double)target.x, (double)target.y);
}

static bool is_close_to_wall(const Body *body, GridList near, Vector position) {
  for (uint32_t item = near.first; item < near.end; item++) {
    Segment wall = body->walls[body->grid.items[item]];
    if (wall_is_within(wall, position, body->radius + 2 * body->stride)) {
      return true;
    }
  }
  return false;
}

bool autopilot_rehearse(const MazeMap *map, const MazeParams *params, const Body *body,
                        Rehearsal rehearsal, Starts *starts, Error *error) {
  Random random = random_stream(0, "starts");
  Pilot pilot = {map->start};
  size_t passed = 0;
  size_t work = 0;
  float turned = 0; // since the last waypoint
  bool came_close = false;
  for (int32_t tick = 0; work < WORK_MAX; tick++) {
    bool may_crash = tick < REHEARSED_TICKS || (came_close && tick < params->train_ticks);
    bool goes_on = rehearsal == REHEARSE_TRAINING && may_crash;
    if (passed >= REHEARSED_LAPS * map->waypoint_count && !goes_on) {
      break;
    }
    // A random start can put any part of the route within training.
    bool trains = starts ? params->train_ticks > 0 : tick < params->train_ticks;
    if (starts && passed < map->waypoint_count) {
      offer_start(starts, pilot, (uint32_t)tick, &random);
    } else if (!trains) {
      break;
    }
    int32_t waypoint = pilot.waypoint;
    float turn = autopilot_steer(map, params, &pilot);
    passed += pilot.waypoint != waypoint;
    turned = pilot.waypoint != waypoint ? 0 : turned + turn * body->drive.full_turn;
    if (fabsf(turned) > 6 * PI) {
      return !trains || refuse_circling(map, pilot, error);
    }
    GridList near = grid_near(&body->grid, position_of(pilot.pose));
    work += 4 + near.end - near.first;
    came_close = came_close || is_close_to_wall(body, near, position_of(pilot.pose));
    int32_t wall = body_drive(body, &pilot.pose, turn).wall;
    if (wall != NO_WALL) {
      return !trains || refuse_crash(map, pilot, wall, error);
    }
  }
  return true;
}

bool autopilot_can_rejoin(const MazeMap *map, const MazeParams *params, const Body *body,
                          Pilot pilot) {
  enum { WAYPOINTS = 3, REJOINING_WORK_MAX = 1 << 16 };
  size_t work = 0;
  for (size_t passed = 0; passed < WAYPOINTS;) {
    int32_t waypoint = pilot.waypoint;
    float turn = autopilot_steer(map, params, &pilot);
    passed += pilot.waypoint != waypoint;
    GridList near = grid_near(&body->grid, position_of(pilot.pose));
    work += 4 + near.end - near.first;
    if (work > REJOINING_WORK_MAX || body_drive(body, &pilot.pose, turn).wall != NO_WALL) {
      return false;
    }
  }
  return true;
}
