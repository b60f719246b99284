#include "maze/crumbs.h"

#include <string.h>

// Crumbs that no sensor sees are tallied past the sensors, a lane to a slot, which spares a branch.
enum { UNSEEN = CRUMB_SLICES_MAX * CRUMB_RINGS };

// The angle from straight ahead to within 4e-6, in half the work of angle_of. The tangent of half
// the angle from abeam lies within 1 of zero, where one fitted polynomial gives the arctangent.
static inline float bearing_of(float ahead, float left, float distance) {
  float t = ahead / (distance + fabsf(left));
  float t2 = t * t;
  float t4 = t2 * t2;
  float low = 1.99995443f - 0.665245563f * t2;
  float middle = 0.387080135f - 0.232851335f * t2;
  float high = 0.105292854f - 0.0234375187f * t2;
  return copysignf(PI / 2 - t * (low + t4 * (middle + t4 * high)), left);
}

void SIMD_NAME(crumbs_sense)(const Crumbs *crumbs, GridList near, Vector position, Vector facing,
                             float *activations) {
  const Crumbs own = *crumbs; // the stores below could otherwise alias it
  int32_t tally[UNSEEN + LANES];
  for (size_t block = 0; block < own.sensors; block += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      tally[block + lane] = 0;
    }
  }
  memset(tally + UNSEEN, 0, LANES * sizeof *tally);

  float widest = own.half_spread + 1e-5f; // so that bearing_of's error hides no crumb on the edge
  float last_slice = (float)(own.slices - 1);

  for (size_t block = near.first; block < near.end; block += LANES) {
    int32_t remaining = (int32_t)(near.end - block);
    int32_t sensors[LANES];
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      float x = own.x[block + lane] - position.x;
      float y = own.y[block + lane] - position.y;
      float squared = x * x + y * y;
      float bearing =
          bearing_of(x * facing.x + y * facing.y, y * facing.x - x * facing.y, sqrtf(squared));
      float slice = lesser((own.half_spread - bearing) * own.slices_per_radian, last_slice);
      int32_t ring_start = (squared >= own.ring_ends_squared[0] ? own.slices : 0) +
                           (squared >= own.ring_ends_squared[1] ? own.slices : 0);
      int32_t seen =
          (lane < remaining) & (squared <= own.ring_ends_squared[2]) & (fabsf(bearing) <= widest);
      sensors[lane] = seen ? ring_start + (int32_t)slice : UNSEEN + lane;
    }
    for (int lane = 0; lane < LANES; lane++) {
      tally[sensors[lane]]++;
    }
  }

  for (size_t block = 0; block < own.sensors; block += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      int32_t count = tally[block + lane] < own.cap ? tally[block + lane] : own.cap;
      activations[block + lane] = nearest_whole((float)count * own.hundredths_per_crumb) / 100;
    }
  }
}
