// A buffer that keeps the most novel samples it was offered. A sample's novelty is the sum of its
// distances to its nearest neighbours in the buffer.
//
// Only the least novel sample matters, so the others' scores are lower bounds. An eviction can only
// raise a score, an arrival lowers it by a bounded amount, and a sample is scored afresh only when
// its bound is the least.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"

#include <stdint.h>

enum { NOVELTY_TILE = 4 * LANES, NOVELTY_CAPACITY_MAX = 5000 };

// The capacity, padded to whole tiles.
static inline size_t novelty_places(size_t capacity) {
  return (capacity + NOVELTY_TILE - 1) / NOVELTY_TILE * NOVELTY_TILE;
}

// By what to multiply a radius that holds `count` samples, for it to hold about `wanted`. The count
// grows about as the square of the radius.
static inline float novelty_growth(size_t wanted, size_t count) {
  return sqrtf(((float)wanted + 1) / ((float)count + 1));
}

typedef struct {
  int32_t held;
  int32_t next; // the place that the next sample takes: a free one, or that of the least novel
} BufferMarks;

// A view of arrays that the caller owns, each novelty_places wide. Every input of a
// sample is from 0 to 1.
typedef struct {
  size_t inputs, capacity;
  size_t neighbours;   // fewer than the capacity
  const float *growth; // novelty_growth of each count from 0 to the capacity
  BufferMarks *marks;
  float *samples;   // a row for each input
  float *scores;    // at most each sample's novelty
  float *radii;     // at least the distance to the furthest neighbour that its score counts
  float *distances; // room to work
} NoveltyBuffer;

typedef struct {
  // Keeps the sample if there is room, or if it is more novel than the least novel.
  void (*offer)(const NoveltyBuffer *buffer, const float *sample);
  // Keeps it in place of the oldest, and so makes the buffer a plain queue.
  void (*enqueue)(const NoveltyBuffer *buffer, const float *sample);
} NoveltyKernels;

SIMD_DECLARE(const NoveltyKernels, novelty_kernels);
