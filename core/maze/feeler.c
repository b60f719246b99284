#include "maze/feeler.h"

bool feeler_build(Feeler *feeler, const MazeMap *map, const MazeParams *params, Error *error) {
  if (params->modulation_source != MODULATION_WALL_ANGLE) {
    return true;
  }
  double reach = (double)params->modulation_reach;
  *feeler = (Feeler){.walls = map->walls, .reach = reach};
  return grid_build(&feeler->grid, map->walls, map->wall_count, reach, reach / 3, error);
}

float feeler_way_out(const Feeler *feeler, Pose from, Vector facing) {
  Vector position = {from.x, from.y};
  Point ahead = point_of(direction(from.heading));
  double nearest = feeler->reach;
  Point span = {0, 0};
  GridList near = grid_near(&feeler->grid, position);
  for (uint32_t item = near.first; item < near.end; item++) {
    const Segment *wall = &feeler->walls[feeler->grid.items[item]];
    Point first = minus(segment_from(wall), point_of(position));
    Point last = minus(segment_to(wall), point_of(position));
    double first_side = cross(ahead, first);
    double last_side = cross(ahead, last);
    if ((first_side > 0) == (last_side > 0)) {
      continue;
    }
    double distance = cross(first, last) / (last_side - first_side);
    if (distance >= 0 && distance < nearest) {
      nearest = distance;
      span = minus(last, first);
    }
  }
  double slant = dot(point_of(facing), span) * cross(point_of(facing), span);
  return (float)((slant > 0) - (slant < 0));
}
