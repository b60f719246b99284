// An autoencoder with one layer of logistic features, whose decoder shares the encoder's weights.
// It learns by the heuristic of Pugh, Soltoggio and Stanley: a weight changes by the rate, times
// its input's reconstruction error, times its feature.
#pragma once

#include "base/simd.h"
#include "learn/lanes.h"

#include <stdint.h>

// Learning holds weights and biases within this, far past where the logistic is flat.
enum { AUTOENCODER_WEIGHT_MAX = 1000 };

// A view of arrays that the caller owns. Those along the features are padded to whole blocks.
typedef struct {
  size_t inputs, features;
  float *weights; // a row for each input
  float *encoder_biases, *decoder_biases;
} Autoencoder;

// Samples lie across the lanes, a tile at a time, so one learner fills the widest vectors.
enum { BATCH_TILE = 4 * LANES };

typedef struct {
  float lanes[BATCH_TILE];
} BatchRow;

// The samples to train on, and room to work.
typedef struct {
  size_t inputs;
  size_t count;     // of distinct samples
  size_t total;     // with their repeats
  BatchRow *tiles;  // each is a row for every input, and then a row of repeats
  BatchRow *errors; // for each tile of a group, a row for every input and then every feature
  float *changes;   // a block of partial sums for every weight and decoder bias
} Batch;

// A network with more features outgrows the first cache, and its changes the second. Its sums go in
// the same order but by other routes, and each visit to its changes adds a group of tiles.
enum { WIDE_FEATURES = 8 * LANES, WIDE_GROUP = 4 };

static inline size_t batch_group(size_t features) {
  return features > WIDE_FEATURES ? WIDE_GROUP : 1;
}

size_t batch_size(size_t inputs, size_t features, size_t samples);
// `memory` is aligned, and batch_size bytes long.
Batch batch_start(void *memory, size_t inputs, size_t features);
// Adds a sample whose inputs are levels[codes[i]]. It counts `repeats` times for the work of one.
void batch_add(Batch *batch, const uint8_t *codes, const float levels[256], size_t repeats);

typedef struct {
  float rate;
  float bias_rate; // of the decoder; the encoder's biases never change
  int32_t passes;
} Training;

typedef struct {
  // Pads `features` with zeros.
  void (*encode)(const Autoencoder *coder, const float *inputs, float *features);
  // Each pass sums its changes over the batch, and applies them at its end. Returns the mean
  // absolute error that the last pass met.
  float (*train)(const Autoencoder *coder, const Batch *batch, Training training);
} AutoencoderKernels;

SIMD_DECLARE(const AutoencoderKernels, autoencoder_kernels);

// One input's reconstruction.
float autoencoder_decode(const Autoencoder *coder, const float *features, size_t input);
