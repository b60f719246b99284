#include "maze/feeler.h"

bool feeler_build(Sight *feeler, const MazeMap *map, const MazeParams *params, Error *error) {
  return params->modulation_source != MODULATION_WALL_ANGLE ||
         sight_build(feeler, map, (double)params->modulation_reach, 0, 1, error);
}

typedef struct {
  double distance;
  const Segment *wall; // of two that are as near, the first in the map; NULL for none
} Touch;

static void feel(const Sight *feeler, GridList list, Point position, Point ahead, Touch *nearest) {
  for (uint32_t item = list.first; item < list.end; item++) {
    const Segment *wall = sight_wall(feeler, item);
    Point first = minus(segment_from(wall), position);
    Point last = minus(segment_to(wall), position);
    double first_side = cross(ahead, first);
    double last_side = cross(ahead, last);
    if ((first_side > 0) == (last_side > 0)) {
      continue;
    }
    double distance = cross(first, last) / (last_side - first_side);
    bool ties = distance == nearest->distance && nearest->wall && wall < nearest->wall;
    if (distance >= 0 && (distance < nearest->distance || ties)) {
      *nearest = (Touch){distance, wall};
    }
  }
}

float feeler_way_out(const Sight *feeler, Pose from, Vector facing) {
  Vector position = {from.x, from.y};
  Point at = point_of(position);
  Vector ahead = direction(from.heading);
  Touch nearest = {feeler->length};
  if (feeler->step == 0) {
    feel(feeler, grid_near(&feeler->grid, position), at, point_of(ahead), &nearest);
  } else {
    Stretch stretch = sight_stretch(feeler, position);
    double distance = stretch.from;
    while (distance <= stretch.to && distance <= nearest.distance) {
      feel(feeler, sight_step(feeler, position, ahead, distance), at, point_of(ahead), &nearest);
      distance += feeler->step;
    }
  }
  if (!nearest.wall) {
    return 0;
  }
  Point span = minus(minus(segment_to(nearest.wall), at), minus(segment_from(nearest.wall), at));
  double slant = dot(point_of(facing), span) * cross(point_of(facing), span);
  return (float)((slant > 0) - (slant < 0));
}
