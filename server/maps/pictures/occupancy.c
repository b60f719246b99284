#include "maps/pictures/occupancy.h"

#include <assert.h>
#include <stdlib.h>

bool occupancy_start(Occupancy *occupancy, size_t width, size_t height, Error *error) {
  if (width > PICTURE_SIDE_MAX || height > PICTURE_SIDE_MAX ||
      width * height > PICTURE_PIXELS_MAX) {
    return FAIL(
        error, ERROR_LIMIT, "",
        "the picture is %zu x %zu, past the limit of %d pixels, or of %d on a side; crop it "
        "or scale it down",
        width, height, PICTURE_PIXELS_MAX, PICTURE_SIDE_MAX);
  }
  if (width == 0 || height == 0) {
    return FAIL(error, ERROR_INVALID, "", "the picture has no pixels");
  }
  occupancy->width = width + 2;
  occupancy->height = height + 2;
  occupancy->pixels = calloc(occupancy->width, occupancy->height);
  return occupancy->pixels || FAIL_NO_MEMORY(error);
}

uint8_t *occupancy_row(const Occupancy *occupancy, size_t row) {
  assert(row + 2 < occupancy->height);
  return occupancy->pixels + (occupancy->height - 2 - row) * occupancy->width + 1;
}

void placement_apply(const Placement *placement, double x, double y, double point[2]) {
  double across = (x - 1) * placement->resolution;
  double up = (y - 1) * placement->resolution;
  point[0] = placement->x + across * cos(placement->yaw) - up * sin(placement->yaw);
  point[1] = placement->y + across * sin(placement->yaw) + up * cos(placement->yaw);
}
