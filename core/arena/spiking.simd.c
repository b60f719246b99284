// One millisecond of the network that spiking.h describes.
#include "arena/spiking.h"

#include "arena/fused.h"

// A step over several neurons in all lanes at once, so that a single state vectorises too.
#define EACH_OF(neurons) _Pragma("omp simd") for (size_t i = 0; i < (neurons)*lanes.width; i++)
#define FROM(neuron) ((neuron)*lanes.width)

// What one call of `think` works with. Each array is by neuron and then by lane.
typedef struct {
  SpikingParams params;
  Izhikevich neuron;
  Stdp rule;
  _Alignas(STATE_ALIGNMENT) float steady[NEURONS * LANES_MAX]; // currents that last a whole move
  _Alignas(STATE_ALIGNMENT) float spikes[NEURONS * LANES_MAX]; // of the last millisecond
} Circuit;

KERNEL size_t neurons_stepped(Lanes lanes) {
  return lanes.width == 1 ? NEURON_SLOTS : NEURONS;
}

// In most milliseconds a lone network has no spike, and so no work for its synapses. Among many
// lanes there is always one.
KERNEL bool may_have_spiked(Lanes lanes, const Circuit *circuit, size_t first, size_t count) {
  int32_t any = lanes.width > 1;
  UNROLLED for (size_t neuron = first; neuron < first + count; neuron++) {
    any |= bits_of(circuit->spikes[neuron]);
  }
  return any != 0;
}

KERNEL size_t taught_layer(const Circuit *circuit, size_t input) {
  bool apart = circuit->params.layer_per_sense && input >= SOUND_INPUTS;
  return apart ? LIGHT_TAUGHT_LAYER : TAUGHT_LAYER;
}

KERNEL void set_steady_currents(Lanes lanes, Circuit *circuit) {
  float *steady = circuit->steady;
  memset(steady + FROM(NEURONS), 0, FROM(neurons_stepped(lanes) - NEURONS) * sizeof *steady);
  bool taught = lanes.params->teacher && circuit->params.teaching == TEACHING_STEADY;
  float teaching = taught ? circuit->params.teacher_current : 0;
  float together = circuit->params.layer_per_sense ? 0 : teaching;
  float apart = circuit->params.layer_per_sense ? teaching * lanes.params->teacher_alone : 0;
  EACH_LANE {
    UNROLLED for (int32_t input = 0; input < INPUTS; input++) {
      steady[FROM(input) + lane] = circuit->params.input_current * input_level(lanes, lane, input);
    }
    UNROLLED for (int32_t output = 0; output < OUTPUTS; output++) {
      steady[FROM(STEERING_LAYER + output) + lane] = 0;
      steady[FROM(TAUGHT_LAYER + output) + lane] = together * teacher_level(lanes, lane, output) +
                                                   only_if(ROBOT(sound_input) == output, apart);
      steady[FROM(LIGHT_TAUGHT_LAYER + output) + lane] =
          only_if(ROBOT(light_input) == output, apart);
    }
  }
}

// The weights into `output` from those of `count` inputs that have just spiked.
KERNEL float arriving(Lanes lanes, size_t lane, const float *spikes, size_t first, size_t count,
                      size_t output) {
  float sum = spikes[FROM(first) + lane] * NETWORK(weights[first][output]);
  UNROLLED for (size_t input = first + 1; input < first + count; input++) {
    sum += spikes[FROM(input) + lane] * NETWORK(weights[input][output]);
  }
  return sum;
}

KERNEL void sum_currents(Lanes lanes, const Circuit *circuit, float *currents) {
  float gain = circuit->params.synapse_current;
  float together = circuit->params.layer_per_sense ? 0 : gain;
  const float *steady = circuit->steady;
  memcpy(currents, steady, FROM(lanes.width == 1 ? NEURON_SLOTS : INPUTS) * sizeof(float));
  for (size_t output = 0; output < OUTPUTS; output++) {
    EACH_LANE {
      float sound = gain * arriving(lanes, lane, circuit->spikes, 0, SOUND_INPUTS, output);
      float light = arriving(lanes, lane, circuit->spikes, SOUND_INPUTS, LIGHT_INPUTS, output);
      size_t taught = FROM(TAUGHT_LAYER + output) + lane;
      size_t apart = FROM(LIGHT_TAUGHT_LAYER + output) + lane;
      currents[FROM(STEERING_LAYER + output) + lane] = sound + gain * light;
      currents[taught] = steady[taught] + (sound + together * light);
      currents[apart] = steady[apart] + (gain - together) * light;
    }
  }
}

// Each output's spike holds back the other three of its layer.
KERNEL void inhibit(Lanes lanes, const Circuit *circuit, float *currents) {
  for (size_t layer = STEERING_LAYER; layer < NEURONS; layer += OUTPUTS) {
    const float *spikes = circuit->spikes + FROM(layer);
    EACH_LANE {
      float all = 0;
      UNROLLED for (size_t output = 0; output < OUTPUTS; output++) {
        all += spikes[FROM(output) + lane];
      }
      UNROLLED for (size_t output = 0; output < OUTPUTS; output++) {
        currents[FROM(layer + output) + lane] -=
            circuit->params.lateral_inhibition * (all - spikes[FROM(output) + lane]);
      }
    }
  }
}

// An input's spike, after a delay, gives its taught output a current that makes it spike.
KERNEL void force_spikes(Lanes lanes, const Circuit *circuit, float *currents) {
  uint32_t due = 1U << (circuit->params.teacher_delay - 1);
  for (int32_t input = 0; input < INPUTS; input++) {
    float *current = currents + FROM(taught_layer(circuit, input) + taught_output(input));
    EACH_LANE {
      current[lane] += only_if(SPIKING(recent_spikes[input]) & due, FORCING_CURRENT);
    }
  }
}

KERNEL void fire(Lanes lanes, Circuit *circuit, const float *currents) {
  float *potential = ACROSS(SpikingState, potential[0]);
  float *recovery = ACROSS(SpikingState, recovery[0]);
  uint32_t *recent = ACROSS(SpikingState, recent_spikes[0]);
  uint32_t *earlier = ACROSS(SpikingState, earlier_spikes[0]);
  EACH_OF(neurons_stepped(lanes)) {
    int32_t spiked = izhikevich_step(circuit->neuron, potential + i, recovery + i, currents[i]);
    circuit->spikes[i] = (float)spiked;
    earlier[i] = earlier[i] << 1 | recent[i] >> 31;
    recent[i] = recent[i] << 1 | (uint32_t)spiked;
  }
}

// The weights may have come from outside, so a call's first millisecond always brings them in
// bounds.
KERNEL void learn(Lanes lanes, const Circuit *circuit, bool is_first) {
  Stdp rule = circuit->rule;
  const float *spikes = circuit->spikes;
  float *taught_trace = ACROSS(SpikingState, taught_trace[0]);
  EACH_OF(2 * OUTPUTS) {
    taught_trace[i] = stdp_fade(taught_trace[i], rule.post_fade) + spikes[FROM(TAUGHT_LAYER) + i];
  }
  if (!is_first && !may_have_spiked(lanes, circuit, 0, INPUTS) &&
      !may_have_spiked(lanes, circuit, TAUGHT_LAYER, 2 * OUTPUTS)) {
    float *input_trace = ACROSS(SpikingState, input_trace[0]);
    EACH_OF(INPUT_SLOTS) {
      input_trace[i] = stdp_fade(input_trace[i], rule.pre_fade);
    }
    return;
  }
  UNROLLED for (size_t input = 0; input < INPUTS; input++) {
    const float *post_spike = spikes + FROM(taught_layer(circuit, input));
    const float *post_trace = taught_trace + FROM(taught_layer(circuit, input) - TAUGHT_LAYER);
    EACH_LANE {
      float spike = spikes[FROM(input) + lane];
      float trace = stdp_fade(SPIKING(input_trace[input]), rule.pre_fade);
      UNROLLED for (size_t output = 0; output < OUTPUTS; output++) {
        float *weight = &NETWORK(weights[input][output]);
        *weight = stdp_weight(rule, *weight, spike, trace, post_spike[FROM(output) + lane],
                              post_trace[FROM(output) + lane]);
      }
      SPIKING(input_trace[input]) = trace + spike;
    }
  }
}

KERNEL void scale_traces(Lanes lanes, size_t lane, float kept) {
  UNROLLED for (size_t input = 0; input < INPUTS; input++) {
    SPIKING(input_trace[input]) *= kept;
  }
  UNROLLED for (size_t output = 0; output < 2 * OUTPUTS; output++) {
    SPIKING(taught_trace[output]) *= kept;
  }
}

KERNEL void reset_traces_on_change(Lanes lanes) {
  EACH_LANE {
    int32_t same = (ROBOT(sound_input) == SPIKING(last_sound_input)) &
                   (ROBOT(light_input) == SPIKING(last_light_input));
    scale_traces(lanes, lane, only_if(same, 1));
  }
}

// Scales each input's weights to sum to no more than the largest that one may be.
KERNEL void normalise(Lanes lanes, float most) {
  for (size_t input = 0; input < INPUTS; input++) {
    EACH_LANE {
      float sum = 0;
      UNROLLED for (size_t output = 0; output < OUTPUTS; output++) {
        sum += NETWORK(weights[input][output]);
      }
      float scale = most / greater(sum, most);
      UNROLLED for (size_t output = 0; output < OUTPUTS; output++) {
        float weight = scale * NETWORK(weights[input][output]);
        NETWORK(weights[input][output]) = weight < 1e-20f ? 0 : weight; // never subnormal
      }
    }
  }
}

KERNEL bool may_force(Lanes lanes, const Circuit *circuit) {
  uint32_t recent = lanes.width > 1 ? UINT32_MAX : 0;
  UNROLLED for (size_t input = 0; input < INPUTS; input++) {
    recent |= ACROSS(SpikingState, recent_spikes[input])[0];
  }
  return recent >> (circuit->params.teacher_delay - 1) & 1;
}

KERNEL void run_millisecond(Lanes lanes, Circuit *circuit, bool is_first) {
  bool inhibits = circuit->params.lateral_inhibition > 0;
  bool forces = lanes.params->teacher && circuit->params.teaching == TEACHING_SPIKES &&
                may_force(lanes, circuit);
  _Alignas(STATE_ALIGNMENT) float summed[NEURONS * LANES_MAX];
  const float *currents = circuit->steady;
  if (inhibits || forces || may_have_spiked(lanes, circuit, 0, INPUTS)) {
    currents = summed;
    sum_currents(lanes, circuit, summed);
  }
  if (inhibits) {
    inhibit(lanes, circuit, summed);
  }
  if (forces) {
    force_spikes(lanes, circuit, summed);
  }
  fire(lanes, circuit, currents);
  if (circuit->params.learning) {
    learn(lanes, circuit, is_first);
  }
}

// So that a state's bytes do not depend on how it was stepped.
KERNEL void clear_spare_neurons(SpikingState *state) {
  for (size_t slot = NEURONS; slot < NEURON_SLOTS; slot++) {
    state->potential[slot] = state->recovery[slot] = 0;
    state->recent_spikes[slot] = state->earlier_spikes[slot] = 0;
  }
}

KERNEL void end_move(Lanes lanes, const SpikingParams *params, int32_t *chosen) {
  float outputs[OUTPUTS * LANES_MAX];
  for (size_t lane = 0; lane < lanes.width; lane++) {
    for (size_t output = 0; output < OUTPUTS; output++) {
      outputs[FROM(output) + lane] = spiking_output(lanes, lane, output);
    }
    SPIKING(last_sound_input) = ROBOT(sound_input);
    SPIKING(last_light_input) = ROBOT(light_input);
  }
  Votes votes;
  network_vote(lanes, &votes);
  network_choose(lanes, &votes, outputs, chosen);
  if (params->learning && params->normalisation) {
    normalise(lanes, params->weight_max);
  }
}

KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen) {
  const SpikingModel *model = (const SpikingModel *)lanes.model;
  Circuit circuit;
  circuit.params = model->params;
  circuit.neuron = model->neuron;
  circuit.rule = model->rule;
  set_steady_currents(lanes, &circuit);
  EACH_OF(NEURONS) {
    circuit.spikes[i] = (float)(int32_t)(ACROSS(SpikingState, recent_spikes[0])[i] & 1);
  }
  if (!circuit.params.learning) {
    // Traces fade only while it learns, so any that were kept would later pass for fresh spikes.
    EACH_LANE {
      scale_traces(lanes, lane, 0);
    }
  } else if (first == 0 && circuit.params.trace_reset) {
    reset_traces_on_change(lanes);
  }
  for (int32_t tick = first; tick < last; tick++) {
    run_millisecond(lanes, &circuit, tick == first);
  }
  if (lanes.width == 1) {
    clear_spare_neurons((SpikingState *)lanes.words);
  }
  if (last == MILLISECONDS_PER_MOVE) {
    end_move(lanes, &circuit.params, chosen);
  }
}

ARENA_KERNEL(arena_spiking_kernel);
