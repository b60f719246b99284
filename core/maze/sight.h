// Finds the walls that a line of sight may meet. On most maps one list holds all that are within
// its length, and serves every direction. Where that list would be long, cells are small, and a
// line is followed through them in steps until it has met a wall.
#pragma once

#include "maze/grid.h"

typedef struct {
  const Segment *walls;
  Grid grid;
  double length;
  double step;     // 0 where one list holds all; otherwise a list covers half a step to each side
  Point low, high; // where there are steps, corners of a box around the walls
  double tests;    // about how many walls a look is tested against, with a step counted as one
} Sight;

// A look is made from up to `slack` away from where its list was found, along `lines` lines that
// are tested against a wall at once.
bool sight_build(Sight *sight, const MazeMap *map, double length, double slack, size_t lines,
                 Error *error);

// Rounding can show a wall that is almost edge-on as nearer than it is, by less than this factor.
#define SIGHT_DOUBT 1.05

// The distances from a point between which a wall can be seen.
typedef struct {
  double from, to;
} Stretch;

Stretch sight_stretch(const Sight *sight, Vector position);

// The list for the step that begins `distance` along a line.
static inline GridList sight_step(const Sight *sight, Vector position, Vector way,
                                  double distance) {
  double middle = distance + sight->step / 2;
  return grid_list(&sight->grid, (Point){(double)position.x + middle * (double)way.x,
                                         (double)position.y + middle * (double)way.y});
}

static inline const Segment *sight_wall(const Sight *sight, uint32_t item) {
  return &sight->walls[sight->grid.items[item]];
}
