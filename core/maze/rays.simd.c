#include "maze/rays.h"
#include "maze/ray.h"

// A block of rays, and the reciprocal of the distance to the nearest wall that each has met.
typedef struct {
  float x[LANES], y[LANES], nearest[LANES];
} Fan;

static inline void fan_aim(Fan *fan, const Rays *rays, size_t block, Vector facing) {
  const float *ahead = rays->ahead + block;
  const float *left = rays->left + block;
  float none = rays->per_length / 2;
#pragma omp simd
  for (int lane = 0; lane < LANES; lane++) {
    Vector way = ray_way((Vector){ahead[lane], left[lane]}, facing);
    fan->x[lane] = way.x;
    fan->y[lane] = way.y;
    fan->nearest[lane] = none;
  }
}

static inline void fan_meet(Fan *fan, Sighting wall) {
#pragma omp simd
  for (int lane = 0; lane < LANES; lane++) {
    fan->nearest[lane] = greater(nearness(wall, fan->x[lane], fan->y[lane]), fan->nearest[lane]);
  }
}

static inline void fan_meet_list(Fan *fan, const Sight *sight, GridList list, Vector position) {
  for (uint32_t item = list.first; item < list.end; item++) {
    fan_meet(fan, sighting_of(sight_wall(sight, item), position));
  }
}

static inline void fan_read(const Fan *fan, const Rays *rays, float *ranges, float *activations) {
  float length = rays->length;
  float per_length = rays->per_length;
#pragma omp simd
  for (int lane = 0; lane < LANES; lane++) {
    float range = lesser(1 / fan->nearest[lane], length);
    ranges[lane] = range;
    activations[lane] = (length - range) * per_length;
  }
}

// Several blocks share the sightings of as many walls as fit.
__attribute__((noinline)) static void cast_blocks(const Rays *rays, GridList near, Vector position,
                                                  Vector facing, float *ranges,
                                                  float *activations) {
  enum { SHARED_MAX = 1024 };
  Sighting walls[SHARED_MAX];
  size_t shared = 0;
  while (shared < SHARED_MAX && near.first < near.end) {
    walls[shared++] = sighting_of(sight_wall(&rays->sight, near.first++), position);
  }
  for (size_t block = 0; block < rays->count; block += LANES) {
    Fan fan;
    fan_aim(&fan, rays, block, facing);
    for (size_t i = 0; i < shared; i++) {
      fan_meet(&fan, walls[i]);
    }
    fan_meet_list(&fan, &rays->sight, near, position);
    fan_read(&fan, rays, ranges + block, activations + block);
  }
}

void SIMD_NAME(rays_cast)(const Rays *rays, GridList near, Vector position, Vector facing,
                          float *ranges, float *activations) {
  if (rays->count > LANES) {
    cast_blocks(rays, near, position, facing, ranges, activations);
    return;
  }
  Fan fan;
  fan_aim(&fan, rays, 0, facing);
  fan_meet_list(&fan, &rays->sight, near, position);
  fan_read(&fan, rays, ranges, activations);
}

// Whatever one ray finds is shown to them all, so its neighbour skips the same list.
static inline void fan_step(Fan *fan, uint32_t looking, const Sight *sight, Vector position,
                            double distance) {
  GridList lists[LANES];
  size_t found = 0;
  uint32_t last = UINT32_MAX;
  for (; looking; looking &= looking - 1) {
    int lane = __builtin_ctz(looking);
    GridList list = sight_step(sight, position, (Vector){fan->x[lane], fan->y[lane]}, distance);
    bool fresh = (list.first != list.end) & (list.first != last);
    lists[found] = list;
    found += fresh;
    last = fresh ? list.first : last;
  }
  for (size_t i = 0; i < found; i++) {
    fan_meet_list(fan, sight, lists[i], position);
  }
}

// A bit for each ray that has met no wall before `distance`.
static inline uint32_t fan_open_rays(const Fan *fan, double distance) {
  float passed = (float)(distance / SIGHT_DOUBT);
  uint32_t open = 0;
  for (int lane = 0; lane < LANES; lane++) {
    open |= (uint32_t)(fan->nearest[lane] * passed <= 1) << lane;
  }
  return open;
}

void SIMD_NAME(rays_cast_in_steps)(const Rays *rays, GridList near, Vector position, Vector facing,
                                   float *ranges, float *activations) {
  (void)near;
  const Sight *sight = &rays->sight;
  Stretch stretch = sight_stretch(sight, position);
  for (size_t block = 0; block < rays->count; block += LANES) {
    uint32_t looking = (1U << (rays->count - block < LANES ? rays->count - block : LANES)) - 1;
    Fan fan;
    fan_aim(&fan, rays, block, facing);
    double distance = stretch.from;
    while (looking && distance <= stretch.to) {
      fan_step(&fan, looking, sight, position, distance);
      distance += sight->step;
      looking &= fan_open_rays(&fan, distance);
    }
    fan_read(&fan, rays, ranges + block, activations + block);
  }
}
