// Small maps for tests. Each points into storage that the caller owns.
#pragma once

#include "base/engine.h"
#include "base/random.h"
#include "maze/model.h"
#include "oracle/maze_rig.h"

#include <string.h>

enum { END, STOP, SLIDE }; // the choices of on_contact

#define ONE_MORE(name) +1 // NOLINT(bugprone-macro-parentheses): a term of a sum
enum { CONTROLLERS = 0 MAZE_CONTROLLERS(ONE_MORE) };

static inline const char *controller_name(int round) {
  return maze_world.controllers[round % CONTROLLERS]->name;
}

// As rig_start, with the costliest networks made small, for tests that do not depend on their size.
static inline Rig small_rig(const char *controller, const MazeMap *map, uint64_t seed,
                            const Given *given) {
  Spec spec = rig_spec(controller, map, given);
  if (strcmp(controller, "raahn_autonomous") == 0) {
    settings_find(&spec.settings, "buffer_size")->value = 30;
    settings_find(&spec.settings, "samples_per_tick")->value = 2;
  } else if (strcmp(controller, "raahn_coached") == 0 || strcmp(controller, "raahn_trace") == 0) {
    settings_find(&spec.settings, "features")->value = 10;
  }
  return rig_around(maze_world.model_create(&spec, simd_best(), &(Error){0}), seed);
}

// A square from (0, 0) to (side, side), with the start at its centre, facing +x.
static inline MazeMap box_map(Segment walls[4], float side) {
  walls[0] = (Segment){0, 0, side, 0};
  walls[1] = (Segment){side, 0, side, side};
  walls[2] = (Segment){side, side, 0, side};
  walls[3] = (Segment){0, side, 0, 0};
  return (MazeMap){walls, .wall_count = 4, .start = {side / 2, side / 2, 0}};
}

// The same with a side of 1,000 and walls strewn about it, none within 50 of the start. Some are
// long, some have no length, and some are given twice.
static inline MazeMap strewn_map(Segment *walls, size_t count, Random *random) {
  MazeMap map = box_map(walls, 1000);
  while (map.wall_count < count) {
    float reach = (float)random_below(random, 4) * 80;
    float x = random_between(random, 0, 1000);
    float y = random_between(random, 0, 1000);
    Segment wall = {x, y, x + random_between(random, -reach, reach),
                    y + random_between(random, -reach, reach)};
    if (oracle_clearance(&(MazeMap){&wall, .wall_count = 1}, 500, 500) > 50) {
      walls[map.wall_count] = random_below(random, 8) ? wall : walls[map.wall_count - 1];
      map.wall_count++;
    }
  }
  return map;
}

// Puts the robot anywhere that it fits within the box from `low` to `high`.
static inline void place_anywhere(const Rig *rig, float low, float high, Random *random) {
  Pose pose;
  do {
    pose.x = random_between(random, low, high);
    pose.y = random_between(random, low, high);
    pose.heading = random_between(random, -PI, PI);
  } while (!maze_world.place(rig->model, rig->state, pose, &(Error){0}));
}
