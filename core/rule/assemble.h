// Turns optimised code into a tape of instructions, with every address resolved.
#pragma once

#include "rule/machine.h"
#include "rule/plan.h"

// The constants that all of a rule's tapes share.
typedef struct {
  char *bytes;
  size_t size, capacity;
  struct TailMask *masks;
} Constants;

typedef struct {
  Pool *pool;
  const MachineKernels *kernels;
  Constants constants;
  size_t generator_at[WAYS];
  size_t first_field; // the index in the layout of the first attribute
} Assembly;

typedef struct {
  Instruction *instructions; // in the pool
  size_t count;
  size_t scratch_size;
  bool uses_vectors[REGION_COUNT]; // rather than single numbers alone
} Tape;

// In lanes, scratch memory begins with the mask of the lanes that hold robots.
// The attributes' buffers must have their offsets.
Tape assemble(Assembly *assembly, const Routine *routine, Way way);
