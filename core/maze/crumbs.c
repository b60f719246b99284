#include "maze/crumbs.h"

#include <stdlib.h>

static bool index_points(Crumbs *crumbs, double reach, Error *error) {
  Segment *spots = malloc((crumbs->count + 1) * sizeof *spots);
  if (!spots) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = 0; i < crumbs->count; i++) {
    Vector point = crumbs->points[i];
    spots[i] = (Segment){point.x, point.y, point.x, point.y};
  }
  bool built = grid_build(&crumbs->grid, spots, crumbs->count, reach,
                          grid_sensing_cell(reach, crumbs->count), error);
  free(spots);
  return built;
}

bool crumbs_build(Crumbs *crumbs, const MazeParams *params, Simd simd, Error *error) {
  if (params->crumb_near > params->crumb_mid || params->crumb_mid > params->crumb_far) {
    return FAIL(error, ERROR_INVALID, "params.crumb_mid",
                "crumb_mid (%g) must lie between crumb_near (%g) and crumb_far (%g)",
                (double)params->crumb_mid, (double)params->crumb_near, (double)params->crumb_far);
  }
  crumbs->sense = SIMD_PICK(simd, crumbs_sense);
  crumbs->sensors = (size_t)params->crumb_slices * CRUMB_RINGS;
  crumbs->slices = params->crumb_slices;
  crumbs->cap = params->crumb_cap;
  crumbs->hundredths_per_crumb = 100 / (float)params->crumb_cap;
  crumbs->half_spread = params->crumb_spread / 2 * RADIANS_PER_DEGREE;
  crumbs->slices_per_radian = crumb_slices_per_radian(params->crumb_slices, params->crumb_spread);
  crumbs->ring_ends_squared[0] = params->crumb_near * params->crumb_near;
  crumbs->ring_ends_squared[1] = params->crumb_mid * params->crumb_mid;
  crumbs->ring_ends_squared[2] = params->crumb_far * params->crumb_far;
  if (!index_points(crumbs, (double)params->crumb_far + longest_move(params), error)) {
    return false;
  }
  size_t padded = crumbs->grid.item_count + LANES;
  crumbs->x = calloc(2 * padded, sizeof *crumbs->x);
  if (!crumbs->x) {
    return FAIL_NO_MEMORY(error);
  }
  crumbs->y = crumbs->x + padded;
  for (size_t item = 0; item < crumbs->grid.item_count; item++) {
    crumbs->x[item] = crumbs->points[crumbs->grid.items[item]].x;
    crumbs->y[item] = crumbs->points[crumbs->grid.items[item]].y;
  }
  free(crumbs->grid.items);
  crumbs->grid.items = NULL;
  return true;
}

void crumbs_clear(Crumbs *crumbs) {
  free(crumbs->points);
  free(crumbs->x);
  grid_clear(&crumbs->grid);
}
