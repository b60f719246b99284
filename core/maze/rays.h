// The rangefinders.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"
#include "maze/params.h"
#include "maze/sight.h"

typedef struct Rays Rays;

// Fills `ranges` and `activations` up to a whole block. Activations past the last ray are zero.
typedef void RayCast(const Rays *rays, GridList near, Vector position, Vector facing, float *ranges,
                     float *activations);

struct Rays {
  RayCast *cast;
  Sight sight;
  size_t count;
  float length, per_length;
  float *ahead, *left; // each ray's direction as the robot sees it; zero past the last
};

SIMD_DECLARE(RayCast, rays_cast);
SIMD_DECLARE(RayCast, rays_cast_in_steps);

bool rays_build(Rays *rays, const MazeMap *map, const MazeParams *params, Simd simd, Error *error);
void rays_clear(Rays *rays);

// With an even count no ray points straight ahead, and the two beside it stand in.
static inline float rays_front(const Rays *rays, const float *activations) {
  const float *middle = activations + rays->count / 2;
  return rays->count % 2 ? *middle : (middle[-1] + middle[0]) / 2;
}
