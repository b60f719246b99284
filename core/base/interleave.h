// Turns one array for each robot into the interleaved form that lanes use.
#pragma once

#include "base/controller.h"

// Writes rows[lane][i] to lanes[i * AGENT_LANES + lane]. It reads and writes on to a whole number
// of AGENT_LANES values.
typedef void Interleave(float *lanes, const float *const rows[AGENT_LANES], size_t count);

SIMD_DECLARE(Interleave, interleave);
