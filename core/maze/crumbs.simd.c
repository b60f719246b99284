#include "maze/crumbs.h"

#include <string.h>

// Crumbs that no sensor sees are tallied past the sensors, a lane to a slot, which spares a branch.
enum { UNSEEN = CRUMB_SLICES_MAX * CRUMB_RINGS };

void SIMD_NAME(crumbs_sense)(const Crumbs *crumbs, Vector position, Vector facing, uint8_t *counts,
                             float *activations) {
  const Crumbs own = *crumbs; // the stores below could otherwise alias it
  int32_t tally[UNSEEN + LANES];
  for (size_t block = 0; block < own.sensors; block += LANES) {
    memset(tally + block, 0, LANES * sizeof *tally);
  }
  memset(tally + UNSEEN, 0, LANES * sizeof *tally);

  GridList near = grid_near(&own.grid, position);
  for (size_t block = near.first; block < near.end; block += LANES) {
    int32_t remaining = (int32_t)(near.end - block);
    int32_t sensors[LANES];
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      float x = own.x[block + lane] - position.x;
      float y = own.y[block + lane] - position.y;
      float bearing = angle_of((Vector){x * facing.x + y * facing.y, y * facing.x - x * facing.y});
      float slice = lesser((own.half_spread - bearing) * own.slices_per_radian, own.slices - 1);
      float squared = x * x + y * y;
      int32_t ring_start = (squared >= own.ring_ends_squared[0] ? own.slices : 0) +
                           (squared >= own.ring_ends_squared[1] ? own.slices : 0);
      int32_t seen = (lane < remaining) & (squared <= own.ring_ends_squared[2]) &
                     (fabsf(bearing) <= own.half_spread);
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
      counts[block + lane] = (uint8_t)count;
      activations[block + lane] = crumb_activation(count, own.cap);
    }
  }
}
