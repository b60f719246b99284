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
void output_prepare(Agent *agent, size_t others, const char *others_name);
void output_start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch);
void output_refresh(const Agent *agent, State *state);
double output_cost(const Agent *agent, const State *state, int64_t ticks, int64_t training);

float output_activate(const Agent *agent, const State *state, const float *inputs);
// Most moves change no weight, and so need no inputs.
static inline bool output_learns_from(const Step *step) {
  return step->training && step->signals[SIGNAL_MODULATION] != 0;
}

void output_adapt(const Agent *agent, State *state, const Step *step, const float *inputs);

// For a controller whose inputs are the sensors themselves.
bool output_act(const Agent *agent, State *state, const float *observation, float *action,
                void *scratch);
bool output_learn(const Agent *agent, State *state, const Step *step, void *scratch);
