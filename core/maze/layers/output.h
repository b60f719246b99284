// The output neuron of the paper's networks. It steers from the rangefinders and from any other
// inputs, and learns by the modulated Hebbian rule while the autopilot drives.
#pragma once

#include "learn/hebb.h"
#include "maze/model.h"

typedef enum { HEBB_INPUT_CENTRED, HEBB_INPUT_RAW } HebbInput;
typedef enum { HEBB_OUTPUT_APPLIED, HEBB_OUTPUT_OWN } HebbOutput;

typedef struct {
  float hebb_rate, weight_cap, initial_weight;
  HebbInput hebb_input;
  HebbOutput hebb_output;

  const HebbKernels *kernels;
  HebbRule rule;
  // Weights and inputs both hold the rangefinders' and then the others', each in whole blocks.
  size_t rays, others, width;
  size_t weights_at, inputs_at;
} OutputLayer;

extern const Param output_params[];

// The functions below serve a controller whose plan begins with an OutputLayer.

// `others_name` names the field of the other inputs' weights.
void output_prepare(MazeModel *model, size_t others, const char *others_name);
void output_start(const MazeModel *model, MazeState *state);
void output_refresh(const MazeModel *model, MazeState *state);
float output_steer(const MazeModel *model, const MazeState *state);
// Learns from the move just made, and then takes in the rangefinders. The controller then writes
// the other inputs.
void output_update(const MazeModel *model, MazeState *state, void *scratch);
double output_cost(const MazeModel *model, const MazeState *state, int64_t ticks, int64_t training);

static inline float *output_other_inputs(const MazeModel *model, const MazeState *state) {
  const OutputLayer *layer = model->plan;
  return floats_at(state, layer->inputs_at) + lanes_padded(layer->rays);
}
