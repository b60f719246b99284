// What a call into a compiled rule needs, for one robot and for robots in lanes.
#pragma once

#include "base/maths.h"
#include "rule/program.h"

enum { ROW = AGENT_LANES };

static inline void machine_reset(Machine *machine, const Program *program, void *state,
                                 void *scratch) {
  machine->has_fault = false;
  machine->bases[REGION_STATE] = state;
  machine->bases[REGION_SCRATCH] = scratch;
  machine->bases[REGION_CONSTANTS] = program->memory;
}

// The cast is safe: a tape writes to no such region but the action, in `act`.
static inline void machine_bind(Machine *machine, Region region, const void *values) {
  machine->bases[region] = (char *)values;
}

static inline bool can_take(Space space, float value) {
  if (!space.discrete) {
    return fabsf(value) < INFINITY;
  }
  return (value >= space.low) & (value <= space.high) & (value == nearest_whole(value));
}

typedef struct {
  // Reads `count` numbers, and writes whole vectors.
  void (*copy_as_vectors)(float *to, const float *from, size_t count);
  LaneMask (*act_in_lanes)(const Agent *agent, void *lanes, LaneMask active,
                           const float *observation, float *action);
  LaneMask (*learn_in_lanes)(const Agent *agent, void *lanes, LaneMask active,
                             const LaneStep *step);
} CallKernels;

SIMD_DECLARE(const CallKernels, call_kernels);
