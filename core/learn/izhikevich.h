// The neuron of Izhikevich, "Simple model of spiking neurons", by Euler's method at 1 ms.
#pragma once

#include "base/maths.h"

// In millivolts. Far below the floor, a step of 1 ms would overshoot into a false spike.
#define IZHIKEVICH_FLOOR (-100)
#define IZHIKEVICH_PEAK 30

typedef struct {
  float recovery_rate;   // a
  float sensitivity;     // b
  float reset_potential; // c
  float recovery_jump;   // d
} Izhikevich;

// Advances the potential v and the recovery u by 1 ms. Returns 1 for a spike, and otherwise 0.
static inline int32_t izhikevich_step(Izhikevich kind, float *potential, float *recovery,
                                      float current) {
  float v = *potential;
  float u = *recovery;
  float next_v = (0.04f * v + 6) * v + (140 - u + current);
  float next_u = u + kind.recovery_rate * (kind.sensitivity * v - u);
  int32_t spiked = next_v >= IZHIKEVICH_PEAK;
  *potential = spiked ? kind.reset_potential : greater(next_v, IZHIKEVICH_FLOOR);
  *recovery = spiked ? next_u + kind.recovery_jump : next_u;
  return spiked;
}
