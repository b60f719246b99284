#include "scale.h"

// Enough sums that none waits for another, and each load serves two.
enum { WIDTH = 48, ROWS = 64, ROUNDS = 64 };

typedef struct {
  _Alignas(64) float rows[ROWS][WIDTH];
  float sums[WIDTH], weights[ROWS][2];
} Product;

static void multiply(void *argument) {
  Product *product = argument;
  float first[WIDTH] = {0};
  float second[WIDTH] = {0};
  for (int step = 0; step < ROUNDS * ROWS; step++) {
    const float *row = product->rows[step % ROWS];
    const float *weights = product->weights[step % ROWS];
#pragma omp simd
    for (int lane = 0; lane < WIDTH; lane++) {
      first[lane] += weights[0] * row[lane];
      second[lane] += weights[1] * row[lane];
    }
  }
  for (int lane = 0; lane < WIDTH; lane++) {
    product->sums[lane] = first[lane] + second[lane];
  }
}

double multiply_add_time(double count) {
  static Product product;
  return count * best_time(multiply, &product) / (2 * ROUNDS * ROWS * WIDTH);
}
