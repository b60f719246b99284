// The learning rules past the paper's, each against an answer worked out another way in doubles.
#include "base/random.h"
#include "learn/backprop.h"
#include "learn/delta.h"
#include "learn/novelty.h"
#include "learn/prototypes.h"
#include "suite.h"

#include <stdlib.h>

enum { INPUTS = 5, PLACES = NOVELTY_TILE };

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double novelty_by_sorting(const NoveltyBuffer *buffer, const float *sample, size_t step,
                                 size_t skipped) {
  double distances[PLACES];
  size_t count = 0;
  for (size_t place = 0; place < buffer->capacity; place++) {
    double square = 0;
    for (size_t input = 0; input < INPUTS; input++) {
      square += pow((double)(buffer->samples[input * PLACES + place] - sample[input * step]), 2);
    }
    distances[count] = sqrt(square);
    count += place != skipped;
  }
  qsort(distances, count, sizeof *distances, ascending);
  double sum = 0;
  for (size_t i = 0; i < buffer->neighbours; i++) {
    sum += distances[i];
  }
  return sum;
}

static double novelty_at(const NoveltyBuffer *buffer, size_t place) {
  return novelty_by_sorting(buffer, buffer->samples + place, PLACES, place);
}

TEST_EACH(the_buffer_gives_up_its_least_novel_sample_for_a_more_novel_one, 4) {
  Random random = random_stream((uint64_t)_i, "test");
  float samples[INPUTS * PLACES] = {0};
  float arrays[3][PLACES] = {0};
  BufferMarks marks = {0};
  size_t neighbours = _i == 3 ? PLACES - 1 : 6;
  float growth[PLACES + 1];
  for (size_t count = 0; count <= PLACES; count++) {
    growth[count] = novelty_growth(neighbours, count);
  }
  NoveltyBuffer buffer = {
      INPUTS,   _i < 2 ? 37 : PLACES, neighbours, growth, &marks, samples, arrays[0], arrays[1],
      arrays[2]};
  int kept = 0;
  int refused = 0;
  for (int offer = 0; offer < 300; offer++) {
    float sample[INPUTS];
    for (int input = 0; input < INPUTS; input++) {
      // Coarse samples tie, and repeat.
      sample[input] = _i == 0 ? (float)random_below(&random, 2) : random_unit(&random);
    }
    size_t next = (size_t)marks.next;
    double margin = 1;
    if ((size_t)marks.held == buffer.capacity) {
      double least = novelty_at(&buffer, next);
      for (size_t place = 0; place < buffer.capacity; place++) {
        ck_assert(novelty_at(&buffer, place) > least - 1e-4);
      }
      margin = novelty_by_sorting(&buffer, sample, 1, next) - least;
    }
    float expected[INPUTS];
    for (size_t input = 0; input < INPUTS; input++) {
      expected[input] = margin > 0 ? sample[input] : samples[input * PLACES + next];
    }
    SIMD_PICK(simd_best(), novelty_kernels)->offer(&buffer, sample);
    for (size_t input = 0; input < INPUTS && fabs(margin) > 1e-4; input++) {
      ck_assert(samples[input * PLACES + next] == expected[input]);
    }
    kept += margin > 1e-4;
    refused += margin < -1e-4;
  }
  ck_assert(kept > (int)buffer.capacity && refused > 0);
}

TEST(a_queue_holds_the_latest_samples) {
  float samples[NOVELTY_TILE] = {0};
  NoveltyBuffer buffer = {1, 3, 1, NULL, &(BufferMarks){0}, samples};
  for (int i = 1; i <= 7; i++) {
    SIMD_PICK(simd_best(), novelty_kernels)->enqueue(&buffer, &(float){(float)i / 8});
  }
  ck_assert_int_eq(buffer.marks->held, 3);
  ck_assert(samples[0] == 0.875f && samples[1] == 0.625f && samples[2] == 0.75f);
}

enum { FEATURES = 3, WIDTH_MAX = 2 * LANES };

static double half_squared_error(const double *weights, const float *sample, size_t inputs) {
  size_t width = lanes_padded(inputs);
  double features[FEATURES];
  for (size_t feature = 0; feature < FEATURES; feature++) {
    double sum = 0;
    for (size_t input = 0; input < inputs; input++) {
      sum += weights[feature * width + input] * (double)sample[input];
    }
    features[feature] = 1 / (1 + exp(-sum));
  }
  double error = 0;
  for (size_t input = 0; input < inputs; input++) {
    double sum = 0;
    for (size_t feature = 0; feature < FEATURES; feature++) {
      sum += weights[feature * width + input] * features[feature];
    }
    error += pow((double)sample[input] - 1 / (1 + exp(-sum)), 2) / 2;
  }
  return error;
}

TEST_EACH(a_step_of_backpropagation_follows_the_numerical_gradient, 4) {
  Random random = random_stream((uint64_t)_i, "test");
  size_t inputs = _i % 2 ? 19 : 11;
  size_t count = _i < 2 ? 1 : 2;
  size_t width = lanes_padded(inputs);
  float weights[FEATURES * WIDTH_MAX] = {0};
  double before[FEATURES * WIDTH_MAX] = {0};
  float samples[FEATURES * WIDTH_MAX] = {0};
  for (size_t i = 0; i < FEATURES * width; i++) {
    if (i % width < inputs) {
      before[i] = (double)(weights[i] = random_between(&random, -1, 1));
      samples[i] = random_unit(&random);
    }
  }
  SIMD_PICK(simd_best(), backprop_kernels)
      ->train(&(Backprop){inputs, FEATURES, weights}, samples, count, 0.5f, 10);
  for (size_t i = 0; i < FEATURES * width; i++) {
    double slope = 0;
    for (const float *sample = samples; sample < samples + count * width; sample += width) {
      double error = half_squared_error(before, sample, inputs);
      before[i] += 1e-6;
      slope += (half_squared_error(before, sample, inputs) - error) / 1e-6;
      before[i] -= 1e-6;
    }
    ck_assert_double_eq_tol((double)weights[i], before[i] - 0.5 * slope, 1e-4);
  }
}

TEST(prototypes_are_as_active_as_they_are_near_and_free_ones_are_silent) {
  enum { COUNT = 75, USED = 70, WIDTH = 80 };
  Random random = random_stream(0, "test");
  const PrototypeKernels *kernels = SIMD_PICK(simd_best(), prototype_kernels);
  float weights[INPUTS * WIDTH] = {0};
  float squares[WIDTH];
  Prototypes prototypes = {INPUTS, COUNT, weights, squares};
  prototypes_refresh(&prototypes);
  const float input[INPUTS] = {0.2f, 0, 0.7f, 0, 0.1f};
  double distances[USED] = {0};
  double nearest = HUGE_VAL;
  for (size_t feature = 0; feature < USED; feature++) {
    float view[INPUTS];
    for (int i = 0; i < INPUTS; i++) {
      view[i] = random_unit(&random);
      distances[feature] += pow((double)(view[i] - input[i]), 2);
    }
    nearest = fmin(nearest, distances[feature]);
    ck_assert_uint_eq(prototypes_first_free(&prototypes), feature);
    prototypes_learn(&prototypes, feature, view, 1);
  }
  float features[WIDTH];
  float least = kernels->compare(&prototypes, input, features);
  ck_assert_double_eq_tol((double)least, nearest, 1e-5);
  kernels->compete(features, WIDTH, least, 4);
  double expected[WIDTH] = {0};
  double total = 0;
  for (size_t feature = 0; feature < USED; feature++) {
    total += expected[feature] = pow(1 - (distances[feature] - nearest) / 4, 16);
  }
  for (size_t feature = 0; feature < WIDTH; feature++) {
    ck_assert_double_eq_tol((double)features[feature], expected[feature] / total, 1e-5);
  }
}

// On a ring of places, each with its own input, a signal of 1 comes at place 0.
TEST(traces_teach_each_input_the_fading_sum_of_the_signals_after_it) {
  const DeltaKernels *kernels = SIMD_PICK(simd_best(), delta_kernels);
  float weights[LANES] = {0};
  float traces[LANES] = {0};
  for (int tick = 0; tick < 2000 * LANES; tick++) {
    float inputs[LANES] = {0};
    inputs[tick % LANES] = 1;
    DeltaStep step = {0.005f, 0.9f, tick % LANES == 0 ? 1.0f : 0.0f,
                      kernels->sum(weights, inputs, LANES)};
    kernels->learn(weights, traces, inputs, LANES, step);
  }
  for (int place = 0; place < LANES; place++) {
    double expected = pow(0.9, (LANES - place) % LANES) / (1 - pow(0.9, LANES));
    ck_assert_double_eq_tol((double)weights[place], expected, 0.01);
  }
}
