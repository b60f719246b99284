// Turns an occupancy picture into a maze.
#include "maps/formats.h"
#include "maps/pictures/occupancy.h"

#include <stdlib.h>

// A straight line that is drawn in pixels stays within the square root of two of a chord, so this
// tolerance makes one wall of it at any angle.
#define TOLERANCE_MAX 1.5
// Of a passage's half-width, the robot takes one share and the walls' error may take another. The
// rest is spare, for the error in measuring it.
#define RADIUS_SHARE 0.5
#define TOLERANCE_SHARE 0.375

enum {
  SIDE_IN_RADII = 50,
  // A map's coordinates are floats of 24 bits. Within this many pixels of zero, they are right to a
  // thirty-second of a pixel.
  REACH_MAX = 1 << 19,
  // ROS draws unknown space as 205, so only what is lighter is free.
  LIGHTEST_SOLID = 3 * 205,
};

static bool decode(Occupancy *occupancy, Text bytes, const ShadeRule *rule, Error *error) {
  if (is_png(bytes)) {
    return occupancy_from_png(occupancy, bytes, rule, error);
  }
  if (is_netpbm(bytes)) {
    return occupancy_from_netpbm(occupancy, bytes, rule, error);
  }
  return FAIL(error, ERROR_INVALID, "", "the picture is not a PNG, PGM or PBM; save it as PNG");
}

static bool check_reach(const Occupancy *occupancy, const Placement *placement, Error *error) {
  double diagonal = hypot((double)occupancy->width, (double)occupancy->height);
  double reach = fmax(fabs(placement->x), fabs(placement->y)) + diagonal * placement->resolution;
  double limit = fmin(REACH_MAX * placement->resolution, MAP_NUMBER_MAX);
  if (reach > limit) {
    return FAIL(error, ERROR_LIMIT, "",
                "the map reaches %g from (0, 0), past the limit of %g at its resolution; move its "
                "origin nearer",
                reach, limit);
  }
  return true;
}

static double round_down_to_two_digits(double value) {
  double unit = pow(10, floor(log10(value)) - 1);
  return floor(value / unit + 1e-6) * unit;
}

static bool build_maze(MapDraft *draft, Occupancy *occupancy, const Placement *placement,
                       double radius_max, Error *error) {
  if (radius_max == 0) {
    double side = fmax((double)occupancy->width, (double)occupancy->height) - 2;
    radius_max = side * placement->resolution / SIDE_IN_RADII;
  }
  double half_width_max =
      fmax(radius_max / placement->resolution / RADIUS_SHARE, TOLERANCE_MAX / TOLERANCE_SHARE);
  Opening opening;
  if (!occupancy_find_opening(occupancy, half_width_max, &opening, error)) {
    return false;
  }
  MazeMap *maze = draft->data;
  double start[2];
  placement_apply(placement, (double)opening.x + 0.5, (double)opening.y + 0.5, start);
  maze->start = stored_pose(start[0], start[1], opening.heading + placement->yaw);

  double tolerance = fmin(TOLERANCE_MAX, TOLERANCE_SHARE * opening.half_width);
  if (!occupancy_trace(occupancy, placement, tolerance, maze, error)) {
    return false;
  }
  double radius = fmin(radius_max, RADIUS_SHARE * opening.half_width * placement->resolution);
  return draft_size_robot(draft, round_down_to_two_digits(radius), error);
}

bool draft_from_occupancy_picture(MapDraft *draft, Text bytes, const ShadeRule *rule,
                                  const Placement *placement, double radius_max, Error *error) {
  Occupancy occupancy = {0};
  bool built = decode(&occupancy, bytes, rule, error) &&
               check_reach(&occupancy, placement, error) &&
               build_maze(draft, &occupancy, placement, radius_max, error);
  free(occupancy.pixels);
  return built;
}

bool is_picture(const MapSource *source) {
  return is_png(source->content) || is_netpbm(source->content);
}

bool draft_from_picture(MapDraft *draft, const MapSource *source, Error *error) {
  ShadeRule rule = {.is_on_paper = true};
  for (int shade = 0; shade <= WHITE; shade++) {
    rule.is_free[shade] = shade > LIGHTEST_SOLID;
  }
  Placement placement = {.resolution = 1};
  return draft_from_occupancy_picture(draft, source->content, &rule, &placement, 0, error);
}
