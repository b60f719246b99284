#include "learn/novelty.h"

#include "learn/search.h"

enum { GUESSES_MAX = 5, PROBES_MAX = GUESSES_MAX + 24 };

static const float far = 1e6f;

// From a sample whose inputs are `step` apart to every place, of which `skipped` counts as far.
static void measure(const NoveltyBuffer *buffer, const float *sample, size_t step, size_t skipped) {
  size_t width = novelty_places(buffer->capacity);
  for (size_t tile = 0; tile < width; tile += NOVELTY_TILE) {
    float squares[NOVELTY_TILE];
#pragma omp simd
    for (int lane = 0; lane < NOVELTY_TILE; lane++) {
      float difference = buffer->samples[tile + lane] - sample[0];
      squares[lane] = difference * difference;
    }
    for (size_t input = 1; input < buffer->inputs; input++) {
      const float *others = buffer->samples + input * width + tile;
      float own = sample[input * step];
#pragma omp simd
      for (int lane = 0; lane < NOVELTY_TILE; lane++) {
        squares[lane] += (others[lane] - own) * (others[lane] - own);
      }
    }
    float *distances = buffer->distances + tile;
#pragma omp simd
    for (int lane = 0; lane < NOVELTY_TILE; lane++) {
      distances[lane] = sqrtf(squares[lane]);
    }
  }
  for (size_t place = buffer->capacity; place < width; place++) {
    buffer->distances[place] = far;
  }
  buffer->distances[skipped] = far;
}

// -1 or 0, as a vector's comparison gives it.
static inline int32_t below(float distance, float radius) {
  return distance < radius ? -1 : 0;
}

static int32_t count_within(const NoveltyBuffer *buffer, float radius) {
  const float *distances = buffer->distances;
  size_t width = novelty_places(buffer->capacity);
  int32_t count = 0;
  int32_t counts[SIMD_FLOATS] = {0};
  for (size_t tile = 0; tile < width; tile += 4 * SIMD_FLOATS) {
#pragma omp simd
    for (size_t lane = 0; lane < SIMD_FLOATS; lane++) {
      const float *at = distances + tile + lane;
      counts[lane] += (below(at[0], radius) + below(at[SIMD_FLOATS], radius)) +
                      (below(at[2 * SIMD_FLOATS], radius) + below(at[3 * SIMD_FLOATS], radius));
    }
  }
#pragma GCC unroll 1 // unrolled, it is no longer a loop that gcc can vectorise
  for (size_t lane = 0; lane < SIMD_FLOATS; lane++) {
    count -= counts[lane];
  }
  return count;
}

static inline float if_within(float distance, float radius) {
  return distance < radius ? distance : 0;
}

static float sum_within(const NoveltyBuffer *buffer, float radius) {
  const float *distances = buffer->distances;
  size_t width = novelty_places(buffer->capacity);
  float sums[LANES] = {0};
  for (size_t tile = 0; tile < width; tile += NOVELTY_TILE) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      const float *at = distances + tile + lane;
      sums[lane] += (if_within(at[0], radius) + if_within(at[LANES], radius)) +
                    (if_within(at[2 * LANES], radius) + if_within(at[3 * LANES], radius));
    }
  }
  return lanes_total(sums);
}

typedef struct {
  float score, radius;
} Novelty;

// The mean of each lane's least distance is near the radius that holds LANES neighbours.
static float guess_radius(const NoveltyBuffer *buffer) {
  float least[LANES];
  lanes_least_by_lane(buffer->distances, novelty_places(buffer->capacity), least);
  return lanes_total(least) / LANES;
}

// Of the sample last measured. Guessing and halving finds a radius that holds just the nearest
// neighbours, and unlike a sort it fills the lanes. Where some tie, those left over count as on its
// edge.
static Novelty score(const NoveltyBuffer *buffer) {
  int32_t wanted = (int32_t)buffer->neighbours;
  int32_t found = 0;
  float low = 0;
  float high = sqrtf((float)buffer->inputs + 1);
  float radius = lesser(guess_radius(buffer), high);
  for (int probe = 0; probe < PROBES_MAX && found < wanted; probe++) {
    int32_t count = count_within(buffer, radius);
    high = count >= wanted ? radius : high;
    low = count <= wanted ? radius : low;
    found = count <= wanted ? count : found;
    radius *= buffer->growth[count];
    radius = probe < GUESSES_MAX && radius > low && radius < high ? radius : (low + high) / 2;
  }
  return (Novelty){sum_within(buffer, low) + (float)(wanted - found) * low, high};
}

static size_t lowest_bound(const NoveltyBuffer *buffer) {
  size_t whole = buffer->capacity / LANES * LANES;
  float least = lanes_least(buffer->scores, whole);
  for (size_t place = whole; place < buffer->capacity; place++) {
    least = lesser(least, buffer->scores[place]);
  }
  return lanes_find(buffer->scores, novelty_places(buffer->capacity), least);
}

static void find_least_novel(const NoveltyBuffer *buffer) {
  size_t scored = buffer->capacity;
  for (size_t place = lowest_bound(buffer); place != scored; place = lowest_bound(buffer)) {
    measure(buffer, buffer->samples + place, novelty_places(buffer->capacity), place);
    Novelty novelty = score(buffer);
    buffer->scores[place] = novelty.score;
    buffer->radii[place] = novelty.radius;
    scored = place;
  }
  buffer->marks->next = (int32_t)scored;
}

static void enqueue(const NoveltyBuffer *buffer, const float *sample) {
  BufferMarks *marks = buffer->marks;
  size_t width = novelty_places(buffer->capacity);
  for (size_t input = 0; input < buffer->inputs; input++) {
    buffer->samples[input * width + (size_t)marks->next] = sample[input];
  }
  marks->held += (size_t)marks->held < buffer->capacity;
  marks->next = (size_t)marks->next + 1 == buffer->capacity ? 0 : marks->next + 1;
}

// The sample last measured may take the place of each other's furthest neighbour.
static void lower_bounds(const NoveltyBuffer *buffer) {
  float *scores = buffer->scores;
  const float *radii = buffer->radii;
  const float *distances = buffer->distances;
  size_t width = novelty_places(buffer->capacity);
#pragma omp simd
  for (size_t place = 0; place < width; place++) {
    scores[place] = greater(scores[place] - greater(radii[place] - distances[place], 0), 0);
  }
}

static void offer(const NoveltyBuffer *buffer, const float *sample) {
  if ((size_t)buffer->marks->held == buffer->capacity) {
    size_t least = (size_t)buffer->marks->next;
    measure(buffer, sample, 1, least);
    Novelty novelty = score(buffer);
    if (novelty.score <= buffer->scores[least]) {
      return;
    }
    lower_bounds(buffer);
    buffer->scores[least] = novelty.score;
    buffer->radii[least] = novelty.radius;
  }
  enqueue(buffer, sample);
  if ((size_t)buffer->marks->held == buffer->capacity) {
    find_least_novel(buffer);
  }
}

const NoveltyKernels SIMD_NAME(novelty_kernels) = {offer, enqueue};
