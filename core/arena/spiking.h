// The spiking network behind `snn` and `snn_modular`.
//
// Seven input neurons reach four outputs through plastic synapses. The outputs exist twice over,
// with the same weights. The taught layer hears the teacher, and its spikes drive STDP. The
// steering layer never does, so the teacher cannot drive the robot. A modular network has a taught
// layer for each sense.
#pragma once

#include "arena/network.h"
#include "learn/izhikevich.h"
#include "learn/stdp.h"

enum { MILLISECONDS_PER_MOVE = 1000 / MOVES_PER_SECOND };

// Each layer's first neuron. The last layer is at rest unless each sense has its own.
enum {
  STEERING_LAYER = INPUTS,
  TAUGHT_LAYER = STEERING_LAYER + OUTPUTS,
  LIGHT_TAUGHT_LAYER = TAUGHT_LAYER + OUTPUTS,
  NEURONS = LIGHT_TAUGHT_LAYER + OUTPUTS,
};

// A lone state steps whole vectors of neurons and traces. Nothing reads those past the last.
enum { NEURON_SLOTS = 24, INPUT_SLOTS = 8 };

// A teacher's pulse, which outweighs any recovery that a neuron reaches in use.
#define FORCING_CURRENT 10000

typedef enum { TEACHING_STEADY, TEACHING_SPIKES } Teaching;

typedef struct {
  bool learning;
  float initial_weight, weight_max;
  float neuron_a, neuron_b, neuron_c, neuron_d;
  float a_plus, a_minus, tau_plus, tau_minus;
  float input_current, synapse_current, teacher_current;
  Teaching teaching;
  int32_t teacher_delay;
  bool layer_per_sense, trace_reset, normalisation;
  float lateral_inhibition;
} SpikingParams;

typedef struct {
  ArenaModel arena;
  SpikingParams params;
  Izhikevich neuron;
  Stdp rule;
} SpikingModel;

typedef struct {
  NetworkState network;
  float potential[NEURON_SLOTS], recovery[NEURON_SLOTS];
  float input_trace[INPUT_SLOTS], taught_trace[2 * OUTPUTS];
  // Bit i of a recent word is a spike i ms ago, and the earlier word carries on from there.
  uint32_t recent_spikes[NEURON_SLOTS], earlier_spikes[NEURON_SLOTS];
  int32_t last_sound_input, last_light_input;
} SpikingState;

#define SPIKING(member) ACROSS(SpikingState, member)[lane]

extern const Param spiking_params[];
extern const Readout spiking_readouts[];
const ArenaKernel *arena_spiking_kernel(Simd simd);
void spiking_prepare(ArenaModel *model);
void spiking_start(const ArenaModel *model, ArenaState *state);

// The rest of an ArenaController that runs this network.
#define SPIKING_CONTROLLER                                                                         \
  .base.params = (const Param *const[]){spiking_params, NULL}, .base.readouts = spiking_readouts,  \
  .model_size = sizeof(SpikingModel), .state_size = sizeof(SpikingState),                          \
  .ticks_per_move = MILLISECONDS_PER_MOVE, .tick_nanoseconds = 35, .kernel = arena_spiking_kernel, \
  .prepare = spiking_prepare, .start = spiking_start, .check = network_check

// A steering neuron's spikes in the last 50 ms.
KERNEL float spiking_output(Lanes lanes, size_t lane, size_t output) {
  uint32_t recent = SPIKING(recent_spikes[STEERING_LAYER + output]);
  uint32_t earlier = SPIKING(earlier_spikes[STEERING_LAYER + output]);
  uint32_t within = (1U << (MILLISECONDS_PER_MOVE - 32)) - 1;
  return (float)__builtin_popcountll((uint64_t)(earlier & within) << 32 | recent);
}
