#include "learn/prototypes.h"

#include "learn/search.h"

// Most inputs are zero, and only the others need their weights read.
typedef struct {
  size_t count;
  const float *rows[PROTOTYPE_INPUTS_MAX];
  float factors[PROTOTYPE_INPUTS_MAX];
  float square;
} Sparse;

// |input - prototype|^2, expanded. `width` is a constant wherever this is inlined.
static inline void compare_some(const Sparse *input, const float *squares, size_t first, int width,
                                float *gaps) {
  float sums[4 * LANES];
#pragma omp simd
  for (int lane = 0; lane < width; lane++) {
    sums[lane] = squares[first + lane] + input->square;
  }
  for (size_t i = 0; i < input->count; i++) {
    const float *weights = input->rows[i] + first;
    float factor = input->factors[i];
#pragma omp simd
    for (int lane = 0; lane < width; lane++) {
      sums[lane] += factor * weights[lane];
    }
  }
#pragma omp simd
  for (int lane = 0; lane < width; lane++) {
    gaps[first + lane] = sums[lane];
  }
}

static float compare(const Prototypes *prototypes, const float *input, float *gaps) {
  size_t stride = lanes_padded(prototypes->features);
  Sparse sparse;
  sparse.count = 0;
  sparse.square = 0;
  for (size_t row = 0; row < prototypes->inputs; row++) {
    sparse.rows[sparse.count] = prototypes->weights + row * stride;
    sparse.factors[sparse.count] = -2 * input[row];
    sparse.count += input[row] != 0;
    sparse.square += input[row] * input[row];
  }
  size_t first = 0;
  for (; first + 4 * LANES <= stride; first += 4 * LANES) {
    compare_some(&sparse, prototypes->squares, first, 4 * LANES, gaps);
  }
  for (; first < stride; first += LANES) {
    compare_some(&sparse, prototypes->squares, first, LANES, gaps);
  }
  return lanes_least(gaps, stride);
}

static void compete(float *gaps, size_t count, float least, float softness) {
  float per_softness = 1 / softness;
  float totals[LANES] = {0};
  for (size_t block = 0; block < count; block += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) {
      gaps[block + lane] = rival_activation(gaps[block + lane] - least, per_softness);
      totals[lane] += gaps[block + lane];
    }
  }
  float share = 1 / lanes_total(totals);
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    gaps[i] *= share;
  }
}

const PrototypeKernels SIMD_NAME(prototype_kernels) = {compare, lanes_find, compete};
