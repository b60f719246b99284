// Checksums of a file that only grows, one for each block of it. With them, a page of trials.csv
// can be checked without reading the rest.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// Starts as zeros. Release `sums` with free.
typedef struct {
  int64_t length; // how many of the file's bytes they cover; the last block may be short
  uint64_t *sums;
} BlockSums;

size_t block_sums_count(int64_t length);
// Covers the file up to `length` too.
bool block_sums_extend(BlockSums *sums, const char *path, int64_t length, Error *error);
// Fails with ERROR_STORAGE if any covered byte from `from` up to `to` has changed or is gone.
bool block_sums_check(const BlockSums *sums, const char *path, int64_t from, int64_t to,
                      Error *error);
