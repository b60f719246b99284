#include "learn/stdp.h"

// exp(-1 / tau) by its series, since libm's exp differs between machines.
static float fade_in_a_step(float tau) {
  double sum = 1;
  for (int term = 16; term > 0; term--) {
    sum = 1 - sum / ((double)tau * term);
  }
  return (float)sum;
}

Stdp stdp_rule(float a_plus, float a_minus, float tau_plus, float tau_minus, float weight_max) {
  return (Stdp){a_plus * weight_max, a_minus * weight_max, fade_in_a_step(tau_plus),
                fade_in_a_step(tau_minus), weight_max};
}

void stdp_synapse_step(Stdp rule, StdpSynapse *synapse, bool pre_spike, bool post_spike) {
  float pre_trace = stdp_fade(synapse->pre_trace, rule.pre_fade);
  float post_trace = stdp_fade(synapse->post_trace, rule.post_fade) + (float)post_spike;
  float weight = stdp_weight(rule, synapse->weight, pre_spike, pre_trace, post_spike, post_trace);
  *synapse = (StdpSynapse){weight, pre_trace + (float)pre_spike, post_trace};
}
