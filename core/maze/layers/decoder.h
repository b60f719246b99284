// What makes a layer of features an autoencoder: a decoder, and training at intervals on the latest
// samples of the crumb sensors.
#pragma once

#include "maze/layers/features.h"
#include "maze/layers/reconstruction.h"

typedef struct {
  FeatureLayer layer;
  float autoencoder_rate;
  int32_t buffer_size, batch_interval, batch_passes;
  bool learn_biases;

  size_t decoder_biases_at, buffer_error_at;
  // The sample of tick t is row t % buffer_size, a byte for each sensor: its hundredths plus one. A
  // row of zeros is therefore empty, as all are in a session forked from another controller.
  size_t buffer_at;
  float levels[256]; // the activation that each of those bytes stands for
} DecoderLayer;

extern const Param decoder_params[];

// The functions below serve a controller whose plan begins with a DecoderLayer, and leave the
// features' part to it. Until it is prepared, the readouts are null.
bool decoder_prepare(Agent *agent, Error *error);
void decoder_start(const Agent *agent, State *state);
void decoder_refresh(const Agent *agent, State *state);
// For a move of training.
void decoder_learn(const Agent *agent, State *state, const Step *step, void *scratch);
double decoder_cost(const Agent *agent, const State *state, int64_t training);

void decoder_reconstruct(const Agent *agent, const State *state, Reconstruction *result);
void decoder_write_buffer_error(Sink *sink, const Model *model, const State *state);

// For a controller that has RECONSTRUCTION_WRITERS(decoder_reconstruct).
// clang-format off
#define DECODER_READOUTS                                                                           \
  {"reconstruction", write_reconstruction, 0,                                                      \
   "The crumb sensors as the autoencoder rebuilds them from its features."},                       \
  {"reconstruction_error", write_reconstruction_error, 0,                                          \
   "The mean absolute difference between reconstruction and the crumb sensors."},                            \
  {"buffer_error", decoder_write_buffer_error, READOUT_MEASURE,                                    \
   "The reconstruction error over the whole buffer, in the latest pass of training; null before the first."}
// clang-format on
