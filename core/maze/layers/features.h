// A layer of logistic features of the crumb sensors, which feeds the output neuron.
#pragma once

#include "learn/autoencoder.h"
#include "maze/layers/output.h"

typedef struct {
  OutputLayer output;
  int32_t features;
  const AutoencoderKernels *kernels;
  size_t weights_at, biases_at;
} FeatureLayer;

extern const Param feature_params[];

// The functions below serve a controller whose plan begins with a FeatureLayer. Each does the
// output layer's part too.
bool features_prepare(MazeModel *model, Error *error);
void features_start(const MazeModel *model, MazeState *state);
void features_refresh(const MazeModel *model, MazeState *state);
void features_update(const MazeModel *model, MazeState *state, void *scratch);
double features_cost(const MazeModel *model, const MazeState *state, int64_t ticks,
                     int64_t training);

// It has no decoder biases.
Autoencoder features_encoder(const MazeModel *model, const MazeState *state);
void features_write(Sink *sink, const Model *base, const State *state);

#define FEATURES_READOUT                                                                           \
  { "features", features_write, 0, "Each feature's activation, from 0 to 1." }
