// A picture on its way to a maze. It is decoded into free and solid pixels, a robot is fitted into
// the free ones, and their outline becomes the walls.
#pragma once

#include "maps/draft.h"

enum {
  PICTURE_SIDE_MAX = 32768,
  PICTURE_PIXELS_MAX = 40000000,
  WHITE = 3 * 255, // a pixel's shade is the sum of its red, green and blue
};

// Which pixels are free.
typedef struct {
  bool is_free[WHITE + 1]; // by shade
  // If false, a pixel that is not opaque is solid. If true, it is seen against white paper.
  bool is_on_paper;
} ShadeRule;

enum { PIXEL_SOLID, PIXEL_FREE };

// Rows run from the bottom of the picture to its top, as y does. There is a border of solid pixels
// all round, so every pixel of the picture has eight neighbours.
typedef struct {
  size_t width, height; // with the border
  uint8_t *pixels;      // from malloc
} Occupancy;

// Where a picture lies on the map.
typedef struct {
  double x, y, yaw;  // of its lower left corner
  double resolution; // the side of a pixel
} Placement;

// Refuses a picture past the limits, and otherwise makes all its pixels solid.
bool occupancy_start(Occupancy *occupancy, size_t width, size_t height, Error *error);
// The first pixel of a row, counted from the top as picture files do.
uint8_t *occupancy_row(const Occupancy *occupancy, size_t row);

// After a failure, the caller still frees the pixels.
bool is_png(Text bytes);
bool occupancy_from_png(Occupancy *occupancy, Text bytes, const ShadeRule *rule, Error *error);
bool is_netpbm(Text bytes);
bool occupancy_from_netpbm(Occupancy *occupancy, Text bytes, const ShadeRule *rule, Error *error);

// A place to start. Lengths are in pixels.
typedef struct {
  size_t x, y; // of a pixel, with the border
  double heading;
  double half_width; // of the passages that lead from it to nearly all of its region
} Opening;

// Finds the most open place of the main free region. Passages that are wider than
// `half_width_max` count as that wide.
bool occupancy_find_opening(const Occupancy *occupancy, double half_width_max, Opening *opening,
                            Error *error);

// Adds walls that stay within `tolerance` pixels of the outline of the free pixels. This leaves
// marks in the pixels.
bool occupancy_trace(Occupancy *occupancy, const Placement *placement, double tolerance,
                     MazeMap *maze, Error *error);

// The map's coordinates of a point of the occupancy, whose own count from its border.
void placement_apply(const Placement *placement, double x, double y, double point[2]);

// The whole conversion. The robot's radius is at most `radius_max` in the map's unit, or if that is
// 0, a fiftieth of the picture's longer side.
bool draft_from_occupancy_picture(MapDraft *draft, Text bytes, const ShadeRule *rule,
                                  const Placement *placement, double radius_max, Error *error);
