#include "maze/crumbs.h"

#include <string.h>

// Crumbs that no sensor sees are tallied past the sensors, a lane to a slot, which spares a branch.
enum { UNSEEN = CRUMB_SLICES_MAX * CRUMB_RINGS };

// Several short loops over this many run faster than one long one, whose chain stalls the
// processor.
enum { CHUNK = 4 * LANES };

// Over `count` crumbs, and on to the end of the last vector.
#define EACH_CRUMB                                                                                 \
  for (int vector = 0; vector < count; vector += SIMD_FLOATS)                                      \
  _Pragma("omp simd") for (int i = vector; i < vector + SIMD_FLOATS; i++)

// The tangent of half the angle from abeam, which lies within 1 of zero.
static inline float half_tangent(float ahead, float left, float distance) {
  return ahead / (distance + fabsf(left));
}

// From that, the angle from straight ahead to within 4e-6, by one fitted polynomial.
static inline float bearing_of(float t, float left) {
  float t2 = t * t;
  float t4 = t2 * t2;
  float low = 1.99995443f - 0.665245563f * t2;
  float middle = 0.387080135f - 0.232851335f * t2;
  float high = 0.105292854f - 0.0234375187f * t2;
  return copysignf(PI / 2 - t * (low + t4 * (middle + t4 * high)), left);
}

// The sensor that sees each of `count` items from `first`.
static inline void find_sensors(const Crumbs *crumbs, size_t first, int count, Vector position,
                                Vector facing, int32_t sensors[CHUNK]) {
  float squares[CHUNK], lefts[CHUNK], tangents[CHUNK], bearings[CHUNK];
  const float *xs = crumbs->x + first;
  const float *ys = crumbs->y + first;
  EACH_CRUMB {
    float x = xs[i] - position.x;
    float y = ys[i] - position.y;
    squares[i] = x * x + y * y;
    lefts[i] = y * facing.x - x * facing.y;
    tangents[i] = half_tangent(x * facing.x + y * facing.y, lefts[i], sqrtf(squares[i]));
  }
  EACH_CRUMB {
    bearings[i] = bearing_of(tangents[i], lefts[i]);
  }
  const Crumbs own = *crumbs;             // the stores below could otherwise alias it
  float widest = own.half_spread + 1e-5f; // so that bearing_of's error hides no crumb on the edge
  float last_slice = (float)(own.slices - 1);
  EACH_CRUMB {
    float slice = lesser((own.half_spread - bearings[i]) * own.slices_per_radian, last_slice);
    int32_t ring_start = (squares[i] >= own.ring_ends_squared[0] ? own.slices : 0) +
                         (squares[i] >= own.ring_ends_squared[1] ? own.slices : 0);
    int32_t seen = (squares[i] <= own.ring_ends_squared[2]) & (fabsf(bearings[i]) <= widest);
    sensors[i] = seen ? ring_start + (int32_t)slice : UNSEEN + (i & (LANES - 1));
  }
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

  for (size_t first = near.first; first < near.end; first += CHUNK) {
    int count = near.end - first < CHUNK ? (int)(near.end - first) : CHUNK;
    int32_t sensors[CHUNK];
    find_sensors(crumbs, first, count, position, facing, sensors);
    for (int i = 0; i < count; i++) {
      tally[sensors[i]]++;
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
