#include "scheduler/scratch.h"

#include "base/state.h"

#include <stdlib.h>

void *scratch_borrow(Scratch *scratch, size_t size) {
  if (!scratch->memory || size > scratch->size) {
    scratch_free(scratch);
    size_t rounded = (size / STATE_ALIGNMENT + 1) * STATE_ALIGNMENT;
    scratch->memory = aligned_alloc(STATE_ALIGNMENT, rounded);
    scratch->size = rounded;
  }
  return scratch->memory;
}

void scratch_free(Scratch *scratch) {
  free(scratch->memory);
  *scratch = (Scratch){0};
}
