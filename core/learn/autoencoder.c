#include "learn/autoencoder.h"

#include "learn/logistic.h"

#include <string.h>

static size_t change_count(size_t inputs, size_t features) {
  return inputs * (features + 1) * LANES;
}

static size_t error_rows(size_t inputs, size_t features) {
  return batch_group(features) * (inputs + features);
}

size_t batch_size(size_t inputs, size_t features, size_t samples) {
  size_t tiles = (samples + BATCH_TILE - 1) / BATCH_TILE;
  return (error_rows(inputs, features) + tiles * (inputs + 1)) * sizeof(BatchRow) +
         change_count(inputs, features) * sizeof(float);
}

Batch batch_start(void *memory, size_t inputs, size_t features) {
  Batch batch = {.inputs = inputs, .errors = memory};
  batch.changes = (float *)(batch.errors + error_rows(inputs, features));
  batch.tiles = (BatchRow *)(batch.changes + change_count(inputs, features));
  return batch;
}

void batch_add(Batch *batch, const uint8_t *codes, const float levels[256], size_t repeats) {
  size_t inputs = batch->inputs;
  BatchRow *tile = batch->tiles + batch->count / BATCH_TILE * (inputs + 1);
  size_t lane = batch->count % BATCH_TILE;
  if (lane == 0) {
    memset(tile, 0, (inputs + 1) * sizeof *tile); // lanes left over count no times
  }
  for (size_t input = 0; input < inputs; input++) {
    tile[input].lanes[lane] = levels[codes[input]];
  }
  tile[inputs].lanes[lane] = (float)repeats;
  batch->count++;
  batch->total += repeats;
}

float autoencoder_decode(const Autoencoder *coder, const float *features, size_t input) {
  const float *weights = coder->weights + input * lanes_padded(coder->features);
  float sum = coder->decoder_biases[input];
  for (size_t feature = 0; feature < coder->features; feature++) {
    sum += weights[feature] * features[feature];
  }
  return logistic(sum);
}
