// The rangefinders.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"
#include "maze/params.h"
#include "maze/sight.h"

typedef struct Rays Rays;

// Fills `ranges` and `activations` up to a whole block. An activation is the reading `nearness`,
// and is zero past the last ray.
typedef void RayCast(const Rays *rays, GridList near, Vector position, Vector facing, float *ranges,
                     float *activations);

struct Rays {
  RayCast *cast;
  Sight sight;
  size_t count, fan; // the fan is all but any rear one
  RayReading reading;
  float length, per_length;
  float *ahead, *left; // each ray's direction as the robot sees it; zero past the last
};

SIMD_DECLARE(RayCast, rays_cast);
SIMD_DECLARE(RayCast, rays_cast_in_steps);

// In radians to the left of the heading.
float ray_angle(const MazeParams *params, size_t ray);

bool rays_build(Rays *rays, const MazeMap *map, const MazeParams *params, Simd simd, Error *error);
void rays_clear(Rays *rays);

static inline float ray_activation(const Rays *rays, float range) {
  return (rays->length - range) * rays->per_length;
}

static inline float ray_read(const Rays *rays, float range) {
  if (rays->reading == READING_NEARNESS) {
    return ray_activation(rays, range);
  }
  return rays->reading == READING_SHARE ? range / rays->length : range;
}

// The greatest reading.
static inline float ray_full_scale(RayReading reading, float length) {
  return reading == READING_DISTANCE ? length : 1;
}

// The activation straight ahead. With an even count no ray points there, and the two beside it
// stand in.
static inline float rays_front(const Rays *rays, const float *ranges) {
  const float *middle = ranges + rays->fan / 2;
  float activation = ray_activation(rays, *middle);
  return rays->fan % 2 ? activation : (ray_activation(rays, middle[-1]) + activation) / 2;
}

// The same as the readings have it, which may be damaged.
static inline float rays_front_as_read(const Rays *rays, const float *readings) {
  const float *middle = readings + rays->fan / 2;
  float reading = rays->fan % 2 ? *middle : (middle[-1] + middle[0]) / 2;
  if (rays->reading == READING_NEARNESS) {
    return reading;
  }
  return 1 - reading / ray_full_scale(rays->reading, rays->length);
}
