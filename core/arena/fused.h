// For a controller that is fused with the arena's loop. It does all of its work in `think`, and
// keeps all of its state in the lanes' words, so the loop's other three calls have nothing to do.
#pragma once

#include "arena/kernel.h"

// NOLINTNEXTLINE(readability-non-const-parameter): kernel.h fixes the signature
KERNEL void after_move(Lanes lanes, const double *rewards, int32_t *status) {
  (void)lanes, (void)rewards, (void)status;
}

KERNEL void after_entering(Lanes lanes, size_t lane) {
  (void)lanes, (void)lane;
}

KERNEL void after_leaving(Lanes lanes, size_t lane) {
  (void)lanes, (void)lane;
}
