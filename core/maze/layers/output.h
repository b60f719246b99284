// The output neuron of the paper's networks. It steers from the rangefinders and from any other
// inputs, and learns by the modulated Hebbian rule while the autopilot drives.
#pragma once

#include "learn/hebb.h"
#include "maze/controller.h"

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
  size_t weights_at;
} OutputLayer;

extern const Param output_params[];

// The functions below serve a controller whose plan begins with an OutputLayer.

// `others_name` names the field of the other inputs' weights.
void output_prepare(MazeModel *model, size_t others, const char *others_name);
void output_start(const MazeModel *model, MazeState *state);
void output_refresh(const MazeModel *model, MazeState *state);
double output_cost(const MazeModel *model, const MazeState *state, int64_t ticks, int64_t training);

float output_activate(const MazeModel *model, const MazeState *state, const float *inputs);
// Most moves change no weight, and so need no inputs.
static inline bool output_learns_from(const Move *move) {
  return move->training && move->modulation != 0;
}

void output_adapt(const MazeModel *model, MazeState *state, const Move *move, const float *inputs);

// For a controller whose inputs are the sensors themselves.
float output_steer(const MazeModel *model, const MazeState *state);
void output_learn(const MazeModel *model, MazeState *state, const Move *move);
