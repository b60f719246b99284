#include "maze/sight.h"

enum { STEPS_MAX = 256, TESTS_FOR_A_LINE_MIN = 12 };

// Longer steps have longer lists, and shorter ones mostly find nothing.
static bool count_for_steps(Sight *sight, const MazeMap *map, double crowding, size_t lines,
                            Error *error) {
  Segment box = segments_bounds(map->walls, map->wall_count);
  double across = distance_between(segment_from(&box), segment_to(&box));
  // Rounding can show a line a wall that it passes by this much.
  double margin = 3e-5 * sight->length + 1e-6 * across;
  double steps = fmin(sqrt(crowding) / 3, STEPS_MAX);
  sight->step = fmax(fmin(sight->length, across) / steps, margin);
  sight->low = minus(segment_from(&box), (Point){margin, margin});
  sight->high = minus(segment_to(&box), (Point){-margin, -margin});
  double reach = sight->step / 2 + margin;
  if (!grid_count(&sight->grid, map->walls, map->wall_count, reach, 2 * reach, error)) {
    return false;
  }
  sight->tests = (double)lines * (steps / 2 + 2 * sight->grid.crowding);
  return true;
}

bool sight_build(Sight *sight, const MazeMap *map, double length, double slack, size_t lines,
                 Error *error) {
  Sight stepped = *sight = (Sight){.walls = map->walls, .length = length};
  double reach = length + slack;
  if (!grid_count(&sight->grid, map->walls, map->wall_count, reach,
                  grid_sensing_cell(reach, map->wall_count), error)) {
    return false;
  }
  sight->tests = sight->grid.crowding;
  if (sight->tests > (double)lines * TESTS_FOR_A_LINE_MIN) {
    if (!count_for_steps(&stepped, map, sight->tests, lines, error)) {
      return false;
    }
    bool fewer = stepped.tests < sight->tests;
    grid_clear(fewer ? &sight->grid : &stepped.grid);
    *sight = fewer ? stepped : *sight;
  }
  return grid_fill(&sight->grid, map->walls, map->wall_count, error);
}

Stretch sight_stretch(const Sight *sight, Vector position) {
  Point low = minus(sight->low, point_of(position));
  Point high = minus(sight->high, point_of(position));
  Point nearest = {fmax(fmax(low.x, -high.x), 0), fmax(fmax(low.y, -high.y), 0)};
  Point furthest = {fmax(-low.x, high.x), fmax(-low.y, high.y)};
  return (Stretch){sqrt(dot(nearest, nearest)),
                   fmin(sqrt(dot(furthest, furthest)), SIGHT_DOUBT * sight->length)};
}
