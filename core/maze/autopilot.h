// The autopilot, which steers from waypoint to waypoint of the map's closed route.
#pragma once

#include "maze/body.h"
#include "maze/course.h"

// All that the autopilot's next move depends on.
typedef struct {
  Pose pose;
  int32_t waypoint; // the one that it is heading for
} Pilot;

// Moves on to the next waypoint if this one is near, and gives the turn toward it, from -1 to 1.
static inline float autopilot_steer(const MazeMap *map, const MazeParams *params, Pilot *pilot) {
  Vector target = map->autopilot[pilot->waypoint];
  Vector way = {target.x - pilot->pose.x, target.y - pilot->pose.y};
  if (way.x * way.x + way.y * way.y < params->waypoint_radius * params->waypoint_radius) {
    pilot->waypoint = waypoint_after(map, pilot->waypoint);
    target = map->autopilot[pilot->waypoint];
    way = (Vector){target.x - pilot->pose.x, target.y - pilot->pose.y};
  }
  float error = angle_of(way) - pilot->pose.heading;
  error = fabsf(error) > PI ? wrap_angle(error) : error;
  return clamp(error * (params->autopilot_gain / (params->turn_rate * RADIANS_PER_DEGREE)), -1, 1);
}

enum { STARTS_MAX = 2048 };

// Places for a random start.
typedef struct {
  size_t count;
  Pilot pilots[STARTS_MAX];
} Starts;

typedef enum {
  // The generator keeps a track only if it passes this, so the released tracks depend on it.
  REHEARSE_FIRST_LAPS,
  REHEARSE_TRAINING, // and on from there, while a crash is still likely
} Rehearsal;

// Drives the route, and refuses a route on which training would crash or circle a waypoint.
// `starts` is NULL, or is filled with places along the first lap.
bool autopilot_rehearse(const MazeMap *map, const MazeParams *params, const Body *body,
                        Rehearsal rehearsal, Starts *starts, Error *error);
// Whether it can take over at `pilot`, which may be far from its route, and get back to the route.
bool autopilot_can_rejoin(const MazeMap *map, const MazeParams *params, const Body *body,
                          Pilot pilot);
