#include "experiments/block_sums.h"

#include "experiments/files.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_BYTES = 1 << 16 };

size_t block_sums_count(int64_t length) {
  return (size_t)((length + BLOCK_BYTES - 1) / BLOCK_BYTES);
}

// Works out the checksums of blocks `first` up to `end` of a file of `length` bytes.
static bool sum_blocks(const char *path, int64_t length, size_t first, size_t end, uint64_t *sums,
                       Error *error) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    return fail_on_file(error, "read", path);
  }
  bool whole = true;
  for (size_t i = first; whole && i < end; i++) {
    char block[BLOCK_BYTES];
    int64_t offset = (int64_t)i * BLOCK_BYTES;
    size_t size = length - offset < BLOCK_BYTES ? (size_t)(length - offset) : BLOCK_BYTES;
    ssize_t got = pread(file, block, size, offset);
    if (got < 0) {
      whole = fail_on_file(error, "read", path);
    } else if ((size_t)got < size) {
      whole = fail_on_damage(error, path);
    } else {
      sums[i - first] = XXH3_64bits(block, size);
    }
  }
  close(file);
  return whole;
}

bool block_sums_check(const BlockSums *sums, const char *path, int64_t from, int64_t to,
                      Error *error) {
  enum { AT_ONCE = 256 };
  size_t end = block_sums_count(to < sums->length ? to : sums->length);
  for (size_t first = (size_t)(from / BLOCK_BYTES); first < end; first += AT_ONCE) {
    size_t count = end - first < AT_ONCE ? end - first : AT_ONCE;
    uint64_t found[AT_ONCE];
    if (!sum_blocks(path, sums->length, first, first + count, found, error)) {
      return false;
    }
    if (memcmp(found, sums->sums + first, count * sizeof *found) != 0) {
      return fail_on_damage(error, path);
    }
  }
  return true;
}

bool block_sums_extend(BlockSums *sums, const char *path, int64_t length, Error *error) {
  assert(length >= sums->length);
  if (length == sums->length) {
    return true;
  }
  // The last block gets a new checksum, which must not hide damage to its old bytes.
  if (!block_sums_check(sums, path, sums->length, sums->length, error)) {
    return false;
  }
  size_t first = (size_t)(sums->length / BLOCK_BYTES);
  size_t end = block_sums_count(length);
  uint64_t *grown = realloc(sums->sums, end * sizeof *grown);
  if (!grown) {
    return FAIL_NO_MEMORY(error);
  }
  sums->sums = grown;
  if (!sum_blocks(path, length, first, end, grown + first, error)) {
    return false;
  }
  sums->length = length;
  return true;
}
