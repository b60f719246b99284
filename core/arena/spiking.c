// The spiking network's parameters, fields and readouts.
#include "arena/spiking.h"

#define REAL(member, value, least, most)                                                           \
  PARAM(SpikingParams, member, PARAM_REAL), .default_value = (value), .low = (least), .high = (most)
#define SWITCH(member, value)                                                                      \
  PARAM(SpikingParams, member, PARAM_BOOLEAN), .default_value = (value), .high = 1

enum { TAU_MAX = 1000, HISTORY_MS = 64 };

const Param spiking_params[] = {
    {SWITCH(learning, true), .live = true, .source = SOURCE_PAPER,
     .meaning = "Whether the weights change. False freezes them."},
    {SWITCH(layer_per_sense, false), .source = SOURCE_CHANGED,
     .meaning = "Gives each sense a taught layer of its own, so that neither learns the other's "
                "behaviour. In the paper's network this is false."},
    {PARAM(SpikingParams, teaching, PARAM_CHOICE), .high = TEACHING_SPIKES,
     .choices = (const char *const[]){"steady", "spikes", NULL}, .live = true,
     .source = SOURCE_ASSUMED,
     .meaning = "How the teacher acts: as a steady current, or by forcing the taught output to "
                "spike after each spike of an input."},
    {REAL(teacher_current, 10, 0, 100), .live = true, .source = SOURCE_FITTED,
     .meaning = "The steady teacher's current at an output of 1. Fitted so that the network learns "
                "from sound alone."},
    {PARAM(SpikingParams, teacher_delay, PARAM_INTEGER), .default_value = 4, .low = 1, .high = 32,
     .live = true, .source = SOURCE_ASSUMED, .unit = "ms",
     .meaning = "The time from an input's spike to the one that the teacher forces."},
    {SWITCH(trace_reset, false), .live = true, .source = SOURCE_PAPER,
     .meaning = "Makes STDP forget earlier spikes whenever the inputs change."},
    {REAL(lateral_inhibition, 0, 0, 100), .live = true, .source = SOURCE_PAPER,
     .meaning = "The current that an output's spike takes from the other three for 1 ms."},
    {SWITCH(normalisation, false), .live = true, .source = SOURCE_PAPER,
     .meaning = "After each move, scales an input's weights to sum to at most weight_max."},

    {REAL(input_current, 20, 0, 100), .live = true, .source = SOURCE_FITTED,
     .meaning = "The current into an active input's neuron. Fitted so that the network learns from "
                "sound alone."},
    {REAL(synapse_current, 22, 0, 100), .live = true, .source = SOURCE_FITTED,
     .meaning = "The current that a spike delivers for 1 ms through a weight of 1. Fitted to "
                "snn_modular's success under sound noise."},
    {REAL(initial_weight, 0.2, 0, WEIGHT_LIMIT), .source = SOURCE_ASSUMED,
     .meaning = "Weights start at uniform random values from 0 to this."},
    {REAL(weight_max, 1, 0.01, WEIGHT_LIMIT), .source = SOURCE_ASSUMED,
     .meaning = "The bound that STDP keeps weights under."},

    {REAL(neuron_a, 0.02, 0.001, 1), .live = true, .source = SOURCE_PAPER, .unit = "1/ms",
     .meaning = "Izhikevich's a: how fast a neuron recovers."},
    {REAL(neuron_b, 0.2, 0.01, 1), .live = true, .source = SOURCE_PAPER,
     .meaning = "Izhikevich's b: how strongly recovery follows the potential."},
    {REAL(neuron_c, -65, IZHIKEVICH_FLOOR, -30), .live = true, .source = SOURCE_PAPER, .unit = "mV",
     .meaning = "Izhikevich's c: the potential after a spike."},
    {REAL(neuron_d, 6, 0, 20), .live = true, .source = SOURCE_PAPER,
     .meaning = "Izhikevich's d: the rise in recovery after a spike."},

    {REAL(a_plus, 0.02, 0, 1), .live = true, .source = SOURCE_PAPER,
     .meaning = "A weight's gain, as a share of weight_max, when its output spikes just after its "
                "input."},
    {REAL(a_minus, 0.021, 0, 1), .live = true, .source = SOURCE_PAPER,
     .meaning = "A weight's loss, as a share of weight_max, when its input spikes just after its "
                "output."},
    {REAL(tau_plus, 20, 1, TAU_MAX), .live = true, .source = SOURCE_PAPER, .unit = "ms",
     .meaning = "The time constant of the window in which weights gain."},
    {REAL(tau_minus, 20, 1, TAU_MAX), .live = true, .source = SOURCE_PAPER, .unit = "ms",
     .meaning = "The time constant of the window in which weights lose."},
    {0},
};

#define FIELD(member, field_type, count)                                                           \
  .name = #member, .type = (field_type), .offset = offsetof(SpikingState, member),                 \
  .columns = (count)

// A recovery past the strongest current stops the spikes that raise it, and a trace past its time
// constant fades faster than spikes can add to it.
static const Field fields[] = {
    {FIELD(potential, FIELD_F32, NEURONS), .low = IZHIKEVICH_FLOOR, .high = IZHIKEVICH_PEAK},
    {FIELD(recovery, FIELD_F32, NEURONS), .low = 2 * IZHIKEVICH_FLOOR, .high = 3 * FORCING_CURRENT},
    {FIELD(input_trace, FIELD_F32, INPUTS), .high = 2 * TAU_MAX},
    {FIELD(taught_trace, FIELD_F32, 2 * OUTPUTS), .high = 2 * TAU_MAX},
    {FIELD(recent_spikes, FIELD_U32, NEURONS)},
    {FIELD(earlier_spikes, FIELD_U32, NEURONS)},
    {FIELD(last_sound_input, FIELD_I32, 0), .low = NO_INPUT, .high = SOUND_INPUTS - 1},
    {FIELD(last_light_input, FIELD_I32, 0), .low = NO_INPUT, .high = LIGHT_INPUTS - 1},
};

void spiking_prepare(ArenaModel *model) {
  SpikingModel *spiking = (SpikingModel *)model;
  SpikingParams *params = &spiking->params;
  arena_params_read(&model->base.spec.settings, spiking_params, params);
  spiking->neuron =
      (Izhikevich){params->neuron_a, params->neuron_b, params->neuron_c, params->neuron_d};
  spiking->rule = stdp_rule(params->a_plus, params->a_minus, params->tau_plus, params->tau_minus,
                            params->weight_max);
  network_add_fields(model);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    layout_add(&model->base.layout, fields[i]);
  }
}

void spiking_start(const ArenaModel *model, ArenaState *state) {
  const SpikingParams *params = &((const SpikingModel *)model)->params;
  SpikingState *spiking = (SpikingState *)state;
  network_start(state, params->initial_weight);
  for (size_t neuron = 0; neuron < NEURONS; neuron++) {
    spiking->potential[neuron] = params->neuron_c;
    spiking->recovery[neuron] = params->neuron_b * params->neuron_c;
  }
  spiking->last_sound_input = NO_INPUT;
  spiking->last_light_input = NO_INPUT;
}

static void write_outputs(Sink *sink, const Model *model, const State *state) {
  Lanes lanes = single_lane((const ArenaModel *)model, (const ArenaState *)state);
  float outputs[OUTPUTS];
  for (size_t output = 0; output < OUTPUTS; output++) {
    outputs[output] = spiking_output(lanes, 0, output);
  }
  sink_reals(sink, outputs, OUTPUTS);
}

static size_t neurons_in_use(const Model *model) {
  return ((const SpikingModel *)model)->params.layer_per_sense ? NEURONS : LIGHT_TAUGHT_LAYER;
}

static void write_spikes(Sink *sink, const Model *model, const State *state) {
  const SpikingState *spiking = (const SpikingState *)state;
  sink_open_list(sink);
  for (size_t neuron = 0; neuron < neurons_in_use(model); neuron++) {
    uint64_t history =
        (uint64_t)spiking->earlier_spikes[neuron] << 32 | spiking->recent_spikes[neuron];
    sink_open_list(sink);
    for (int64_t age = 0; age < HISTORY_MS; age++) {
      if (history >> age & 1) {
        sink_integer(sink, age);
      }
    }
    sink_close_list(sink);
  }
  sink_close_list(sink);
}

static void write_potentials(Sink *sink, const Model *model, const State *state) {
  sink_reals(sink, ((const SpikingState *)state)->potential, neurons_in_use(model));
}

const Readout spiking_readouts[] = {
    {"outputs", write_outputs, READOUT_OF_MOVE,
     "Each steering neuron's spikes in the last 50 ms. The neuron with the most at the end of a "
     "move wins."},
    {"spikes", write_spikes, 0,
     "For each neuron, how many ms ago it spiked, from 0 to 63. The neurons are 7 inputs, 4 "
     "steering outputs and 4 taught ones; with layer_per_sense, 4 more that are taught for light."},
    {"potentials", write_potentials, READOUT_ON_REQUEST,
     "The potential of each neuron in spikes, in mV."},
    NETWORK_READOUTS,
    {0},
};
