#include "maze/layers/output.h"

#include "maze/layers/weights.h"

enum { WEIGHT_CAP_MAX = 1000 };

#define ROW(member, type) PARAM(OutputLayer, member, type)

static const char *const input_words[] = {"centred", "raw", NULL};
static const char *const output_words[] = {"applied", "own", NULL};

const Param output_params[] = {
    {ROW(hebb_rate, PARAM_REAL), 0.2, 0, 1000, .live = true,
     .meaning = "The learning rate of the modulated Hebbian rule."},
    {ROW(hebb_input, PARAM_CHOICE), HEBB_INPUT_CENTRED, .choices = input_words, .live = true,
     .source = SOURCE_CHANGED,
     .meaning = "Whether the Hebbian rule takes an input x as 2x - 1, or as it is. The paper's "
                "equation says raw."},
    {ROW(hebb_output, PARAM_CHOICE), HEBB_OUTPUT_APPLIED, .choices = output_words, .live = true,
     .source = SOURCE_ASSUMED,
     .meaning = "Whether the Hebbian rule takes the autopilot's turn as the output, or the "
                "network's own."},
    {ROW(weight_cap, PARAM_REAL), 3, 0.001, WEIGHT_CAP_MAX, .live = true,
     .meaning = "The output's weights stay within this distance of zero."},
    {ROW(initial_weight, PARAM_REAL), 0.3, 0, 100,
     .meaning = "Weights and biases start at uniform random values within this distance of zero."},
    {0},
};

void output_prepare(Agent *agent, size_t others, const char *others_name) {
  OutputLayer *layer = agent->plan;
  settings_read(agent->settings, output_params, layer);
  layer->hebb_rate = unless_tiny(layer->hebb_rate);
  bool centred = layer->hebb_input == HEBB_INPUT_CENTRED;
  layer->rule = (HebbRule){centred ? 2 : 1, centred ? 1 : 0, layer->weight_cap};
  layer->kernels = SIMD_PICK(agent->simd, hebb_kernels);
  layer->rays = ray_sensors(agent).count;
  layer->others = others;
  layer->width = lanes_padded(layer->rays) + lanes_padded(others);

  // The fields' range is not the cap, so that a live session can lower that.
  layer->weights_at = weights_add(agent, "ray_weights", 0, layer->rays, WEIGHT_CAP_MAX);
  if (others > 0) {
    weights_add(agent, others_name, 0, others, WEIGHT_CAP_MAX);
  }
}

void output_start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  (void)given;
  (void)scratch;
  const OutputLayer *layer = agent->plan;
  Random random = random_stream((uint64_t)state->seed, "output weights");
  float *weights = floats_at(state, layer->weights_at);
  weights_draw(weights, layer->rays, layer->initial_weight, &random);
  weights_draw(weights + lanes_padded(layer->rays), layer->others, layer->initial_weight, &random);
}

void output_refresh(const Agent *agent, State *state) {
  const OutputLayer *layer = agent->plan;
  weights_tidy(floats_at(state, layer->weights_at), layer->width, layer->weight_cap);
}

float output_activate(const Agent *agent, const State *state, const float *inputs) {
  const OutputLayer *layer = agent->plan;
  return layer->kernels->output(floats_at(state, layer->weights_at), inputs, layer->width);
}

void output_adapt(const Agent *agent, State *state, const Step *step, const float *inputs) {
  const OutputLayer *layer = agent->plan;
  float output = layer->hebb_output == HEBB_OUTPUT_OWN ? output_activate(agent, state, inputs)
                                                       : step->action[0];
  layer->kernels->learn(floats_at(state, layer->weights_at), inputs, layer->width, &layer->rule,
                        unless_tiny(layer->hebb_rate * step->signals[SIGNAL_MODULATION] * output));
}

bool output_act(const Agent *agent, State *state, const float *observation, float *action,
                void *scratch) {
  (void)scratch;
  *action = output_activate(agent, state, observation);
  return true;
}

bool output_learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  (void)scratch;
  if (output_learns_from(step)) {
    output_adapt(agent, state, step, step->observation);
  }
  return true;
}

double output_cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  (void)state;
  const OutputLayer *layer = agent->plan;
  return (double)ticks * (15 + 0.1 * (double)layer->width) + 40 * (double)(ticks - training);
}
