// The actions are written here in whole vectors, because the world loads them that way at once, and
// the processor stalls when it loads a vector that was just stored in pieces.
#include "base/agent_lanes.h"

void SIMD_NAME(clip_actions)(float *action, Space space, LaneMask active) {
  _Alignas(STATE_ALIGNMENT) int32_t is_active[AGENT_LANES];
  spread_mask(is_active, active, 1);
  for (float *row = action; row < action + space.size * AGENT_LANES; row += AGENT_LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < AGENT_LANES; lane++) {
      float clipped = clamp(row[lane], space.low, space.high);
      row[lane] = is_active[lane] ? clipped : 0;
    }
  }
}
