// One thread's working memory, which a tick borrows so that it need not allocate.
#pragma once

#include <stddef.h>

typedef struct {
  void *memory;
  size_t size;
} Scratch;

// At least `size` bytes, aligned as a state is, with nothing kept from the last use. NULL when out
// of memory.
void *scratch_borrow(Scratch *scratch, size_t size);
void scratch_free(Scratch *scratch);
