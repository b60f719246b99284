#pragma once

#include <stdint.h>
#include <sys/mman.h>

// For megabytes that are about to be filled, where page faults would take longer than the filling.
// It is only advice, and covers only the huge pages that lie wholly within the memory.
static inline void prefer_huge_pages(void *memory, size_t size) {
  const size_t huge = 2 << 20;
  size_t before = -(uintptr_t)memory % huge;
  if (size >= before + huge) {
    madvise((char *)memory + before, (size - before) / huge * huge, MADV_HUGEPAGE);
  }
}
