#include "maze/layers/guide.h"

#include "learn/logistic.h"
#include "maze/layers/weights.h"

// A mean looks back about a lap.
static const float mean_rate = 1.0f / 2000;

#define ROW(member, type) PARAM(Guide, member, type)

const Param guide_params[] = {
    {ROW(feature_source, PARAM_CHOICE), FEATURES_LEARNED, .choices = feature_source_words,
     .source = SOURCE_ASSUMED,
     .meaning = "What the guide neuron reads. The controls are features that stay random, and the "
                "raw crumb sensors."},
    {ROW(guide_rate, PARAM_REAL), 0.005, 0, 1, .live = true, .source = SOURCE_FITTED,
     .meaning = "The guide neuron's learning rate." FITTED},
    {ROW(guide_gain, PARAM_REAL), 8, 0, 1000, .live = true, .source = SOURCE_FITTED,
     .meaning = "The most that the guide neuron adds to the output's summed input." FITTED},
    {0},
};

void guide_prepare(Agent *agent, Guide *guide, size_t count, bool centred) {
  guide->kernels = SIMD_PICK(agent->simd, delta_kernels);
  guide->count = count;
  guide->width = lanes_padded(count);
  guide->weights_at = weights_add(agent, "feature_weights", 0, count, DELTA_WEIGHT_MAX);
  guide->traces_at =
      agent_add_field(agent, (Field){"traces", FIELD_F32, .columns = count, .stride = guide->width,
                                     .low = -DELTA_TRACE_MAX, .high = DELTA_TRACE_MAX});
  if (centred) {
    guide->means_at = weights_add(agent, "feature_means", 0, count, DELTA_WEIGHT_MAX);
  }
}

void guide_refresh(const Guide *guide, State *state) {
  weights_tidy(floats_at(state, guide->weights_at), guide->count, DELTA_WEIGHT_MAX);
}

void guide_follow_means(const Guide *guide, State *state, const float *features) {
  guide->kernels->average(floats_at(state, guide->means_at), features, guide->width, mean_rate);
}

void guide_centre(const Guide *guide, const State *state, float *features) {
  guide->kernels->normalise(features, floats_at(state, guide->means_at), guide->width);
}

float guide_sum(const Guide *guide, const State *state, const float *features) {
  return guide->kernels->sum(floats_at(state, guide->weights_at), features, guide->width);
}

void guide_learn(const Guide *guide, State *state, const float *features, DeltaStep change) {
  guide->kernels->learn(floats_at(state, guide->weights_at), floats_at(state, guide->traces_at),
                        features, guide->width, change);
}

float guide_steer(const Agent *agent, const Guide *guide, const State *state,
                  const float *observation, float lean) {
  const OutputLayer *output = agent->plan;
  float reflex =
      guide->kernels->sum(floats_at(state, output->weights_at), observation, output->width);
  float push = guide->guide_gain * 2 * logistic_centred(2 * lean);
  return 2 * logistic_centred(reflex + push);
}
