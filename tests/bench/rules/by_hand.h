// The benchmark's networks, written as vector C with their sizes fixed.
#pragma once

#include "base/simd.h"

enum { INPUTS = 11, NETWORKS = 3, BY_HAND_BYTES = 1 << 20 };
typedef enum { LEARNING_ABCD, LEARNING_TRACE, LEARNINGS } Learning;

// Runs one robot, or 16 in lanes. `memory` is aligned, and holds small floats.
typedef void ByHand(Learning learning, int network, bool in_lanes, float *memory,
                    const float *observations, int ticks);

SIMD_DECLARE(ByHand, by_hand);
