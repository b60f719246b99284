// The rule of Song, Miller and Abbott, "Competitive Hebbian learning through spike-timing-dependent
// synaptic plasticity": additive, over all pairs of spikes, in steps of 1 ms.
//
// Each neuron keeps a trace of its own spikes. A step fades the traces, adds the postsynaptic
// spikes, updates the weights, and then adds the presynaptic spikes. Two spikes in one step thus
// weaken their synapse, as in that paper. A spike is 1, and its absence 0.
#pragma once

#include "base/maths.h"

typedef struct {
  float potentiation, depression; // the change for spikes no time apart
  float pre_fade, post_fade;      // what is left of a trace after 1 ms
  float weight_max;
} Stdp;

// The amplitudes are shares of `weight_max`. The time constants are in ms, and at least 1.
Stdp stdp_rule(float a_plus, float a_minus, float tau_plus, float tau_minus, float weight_max);

// A faint trace becomes zero: subnormal numbers are slow, and machines differ in flushing them.
static inline float stdp_fade(float trace, float fade) {
  return trace < 1e-9f ? 0 : trace * fade;
}

static inline float stdp_weight(Stdp rule, float weight, float pre_spike, float pre_trace,
                                float post_spike, float post_trace) {
  float grown = lesser(weight + post_spike * (rule.potentiation * pre_trace), rule.weight_max);
  return greater(grown - pre_spike * (rule.depression * post_trace), 0);
}

// One synapse with traces of its own, for studying the rule outside a network.
typedef struct {
  float weight, pre_trace, post_trace;
} StdpSynapse;

void stdp_synapse_step(Stdp rule, StdpSynapse *synapse, bool pre_spike, bool post_spike);
