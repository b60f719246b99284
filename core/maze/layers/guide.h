// A second neuron beside the paper's. The paper's keeps the robot off the walls, from the
// rangefinders alone. The guide adds to its input, from features of the crumb sensors, and so
// chooses the way at a fork.
#pragma once

#include "learn/delta.h"
#include "maze/layers/features.h"

typedef struct {
  FeatureSource feature_source;
  float guide_rate, guide_gain;

  const DeltaKernels *kernels;
  size_t count, width; // of the features, and padded
  size_t weights_at, traces_at;
  size_t means_at; // 0 where the features are used as they are
} Guide;

extern const Param guide_params[];

// The functions below serve a controller whose plan begins with an OutputLayer of no other inputs.

// `guide` has read its parameters.
void guide_prepare(Agent *agent, Guide *guide, size_t count, bool centred);
void guide_refresh(const Guide *guide, State *state);

// For features that are to be centred. The first updates their running means, and the second
// centres them in place.
void guide_follow_means(const Guide *guide, State *state, const float *features);
void guide_centre(const Guide *guide, const State *state, float *features);

float guide_sum(const Guide *guide, const State *state, const float *features);
void guide_learn(const Guide *guide, State *state, const float *features, DeltaStep change);
// The turn of both neurons together, when the guide's output is tanh(lean).
float guide_steer(const Agent *agent, const Guide *guide, const State *state,
                  const float *observation, float lean);
