// A layer of logistic features of the crumb sensors, which feeds the output neuron.
#pragma once

#include "learn/autoencoder.h"
#include "maze/layers/output.h"

enum { FEATURES_MAX = 4096 };

// The last two are controls, which show what the autoencoder adds.
typedef enum { FEATURES_LEARNED, FEATURES_RANDOM, FEATURES_RAW } FeatureSource;
extern const char *const feature_source_words[];

typedef struct {
  _Alignas(STATE_ALIGNMENT) float values[FEATURES_MAX];
} Features;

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
float features_steer(const MazeModel *model, const MazeState *state);
void features_learn(const MazeModel *model, MazeState *state, const Move *move);
double features_cost(const MazeModel *model, const MazeState *state, int64_t ticks,
                     int64_t training);

// The part of features_prepare that is not the output layer's, once `features` has been read.
void encoder_prepare(MazeModel *model);
// It has no decoder biases.
Autoencoder features_encoder(const MazeModel *model, const MazeState *state);
// Fills `features` up to a whole block.
void features_encode(const MazeModel *model, const MazeState *state, const float *sensed,
                     float *features);
void features_write(Sink *sink, const Model *base, const State *state);

#define FEATURES_READOUT                                                                           \
  { "features", features_write, 0, "Each feature's activation, from 0 to 1." }
