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
bool features_prepare(Agent *agent, Error *error);
void features_start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch);
void features_refresh(const Agent *agent, State *state);
bool features_act(const Agent *agent, State *state, const float *observation, float *action,
                  void *scratch);
bool features_learn(const Agent *agent, State *state, const Step *step, void *scratch);
double features_cost(const Agent *agent, const State *state, int64_t ticks, int64_t training);

// The part of features_prepare that is not the output layer's, once `features` has been read.
void encoder_prepare(Agent *agent);
// It has no decoder biases.
Autoencoder features_encoder(const Agent *agent, const State *state);
// Fills `features` up to a whole block.
void features_encode(const Agent *agent, const State *state, const float *observation,
                     float *features);
void features_write(Sink *sink, const Model *model, const State *state);

#define FEATURES_READOUT(write)                                                                    \
  { "features", write, 0, "Each feature's activation, from 0 to 1." }
