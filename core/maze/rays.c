#include "maze/rays.h"

#include <stdlib.h>

float ray_angle(const MazeParams *params, size_t ray) {
  if (ray == fan_size(params)) {
    return PI;
  }
  float gaps = (float)(fan_size(params) - 1);
  return params->ray_spread * ((gaps / 2 - (float)ray) / greater(gaps, 1)) * RADIANS_PER_DEGREE;
}

bool rays_build(Rays *rays, const MazeMap *map, const MazeParams *params, Simd simd, Error *error) {
  *rays = (Rays){.count = (size_t)params->ray_count,
                 .fan = fan_size(params),
                 .reading = params->ray_reading,
                 .length = params->ray_length,
                 .per_length = 1 / params->ray_length};
  size_t padded = lanes_padded(rays->count);
  rays->ahead = calloc(2 * padded, sizeof *rays->ahead);
  if (!rays->ahead) {
    return FAIL_NO_MEMORY(error);
  }
  rays->left = rays->ahead + padded;
  for (size_t ray = 0; ray < rays->count; ray++) {
    Vector aim = direction(ray_angle(params, ray));
    rays->ahead[ray] = aim.x;
    rays->left[ray] = aim.y;
  }
  if (!sight_build(&rays->sight, map, (double)rays->length, longest_move(params),
                   rays->count < LANES ? rays->count : LANES, error)) {
    return false;
  }
  rays->cast =
      rays->sight.step > 0 ? SIMD_PICK(simd, rays_cast_in_steps) : SIMD_PICK(simd, rays_cast);
  return true;
}

void rays_clear(Rays *rays) {
  free(rays->ahead);
  grid_clear(&rays->sight.grid);
}
