// RAAHN with a teacher. The autopilot drives the first part of training, while the autoencoder and
// the rangefinders' weights learn. The robot drives the rest, and the guide neuron learns whenever
// the teacher has to steer. The teacher is gone in the evaluation.
#include "maze/layers/decoder.h"
#include "maze/layers/guide.h"
#include "maze/teacher.h"

#include <string.h>

typedef struct {
  DecoderLayer decoder;
  Guide guide;
  int64_t autopilot_ticks;
  size_t corrections_at;
} Coached;

enum { CORRECTIONS_MAX = 2000000000 };

static bool uses(const Agent *agent, FeatureSource source) {
  return ((const Coached *)agent->plan)->guide.feature_source == source;
}

static bool prepare(Agent *agent, Error *error) {
  Coached *plan = agent->plan;
  FeatureLayer *layer = &plan->decoder.layer;
  const Settings *settings = agent->settings;
  settings_read(settings, guide_params, &plan->guide);
  settings_read(settings, feature_params, layer);
  plan->autopilot_ticks = teacher_read(settings).autopilot_ticks;

  bool raw = uses(agent, FEATURES_RAW);
  output_prepare(agent, 0, NULL);
  guide_prepare(agent, &plan->guide, raw ? crumb_sensors(agent).count : (size_t)layer->features,
                true);
  plan->corrections_at =
      agent_add_field(agent, (Field){"corrections", FIELD_I32, .high = CORRECTIONS_MAX});
  if (!raw) {
    encoder_prepare(agent);
  }
  return !uses(agent, FEATURES_LEARNED) || decoder_prepare(agent, error);
}

static void start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  if (uses(agent, FEATURES_RAW)) {
    output_start(agent, state, given, scratch);
  } else {
    features_start(agent, state, given, scratch);
  }
  if (uses(agent, FEATURES_LEARNED)) {
    decoder_start(agent, state);
  }
}

static void refresh(const Agent *agent, State *state) {
  const Coached *plan = agent->plan;
  guide_refresh(&plan->guide, state);
  if (uses(agent, FEATURES_RAW)) {
    output_refresh(agent, state);
  } else {
    features_refresh(agent, state);
  }
  if (uses(agent, FEATURES_LEARNED)) {
    decoder_refresh(agent, state);
  }
}

static void encode(const Agent *agent, const State *state, const float *observation,
                   Features *features) {
  const Coached *plan = agent->plan;
  if (uses(agent, FEATURES_RAW)) {
    memcpy(features->values, observation + crumb_sensors(agent).first,
           plan->guide.width * sizeof(float));
  } else {
    features_encode(agent, state, observation, features->values);
  }
}

// Leaves what the guide neuron read in `features`.
static float decide(const Agent *agent, const State *state, const float *observation,
                    Features *features) {
  const Guide *guide = &((const Coached *)agent->plan)->guide;
  encode(agent, state, observation, features);
  guide_centre(guide, state, features->values);
  return guide_steer(agent, guide, state, observation, guide_sum(guide, state, features->values));
}

static bool act(const Agent *agent, State *state, const float *observation, float *action,
                void *scratch) {
  (void)scratch;
  Features features;
  *action = decide(agent, state, observation, &features);
  return true;
}

static int32_t *corrections(const Agent *agent, const State *state) {
  return (int32_t *)bytes_at(state, ((const Coached *)agent->plan)->corrections_at);
}

static void learn_from_correction(const Agent *agent, State *state, const Step *step,
                                  float taught) {
  const Guide *guide = &((const Coached *)agent->plan)->guide;
  Features features;
  float own = decide(agent, state, step->observation, &features);
  guide_learn(guide, state, features.values, (DeltaStep){guide->guide_rate, 0, taught, own});
  *corrections(agent, state) += *corrections(agent, state) < CORRECTIONS_MAX;
}

static bool learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  const Coached *plan = agent->plan;
  if (step->signals[SIGNAL_CORRECTION] != 0) {
    learn_from_correction(agent, state, step, step->signals[SIGNAL_CORRECTION]);
  }
  if (!step->training || step->signals[SIGNAL_COACHED] != 0) {
    return true;
  }
  Features features;
  encode(agent, state, step->observation, &features);
  guide_follow_means(&plan->guide, state, features.values);
  output_learn(agent, state, step, scratch);
  if (uses(agent, FEATURES_LEARNED)) {
    decoder_learn(agent, state, step, scratch);
  }
  return true;
}

static double cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  const Coached *plan = agent->plan;
  int64_t left = plan->autopilot_ticks - state->episode_tick;
  int64_t driven = left < 0 ? 0 : left < training ? left : training;
  return features_cost(agent, state, ticks, training) + 30 * (double)ticks +
         (double)(training - driven) * 80 +
         (uses(agent, FEATURES_LEARNED) ? decoder_cost(agent, state, driven) : 0);
}

static void write_features(Sink *sink, const Model *model, const State *state) {
  const Agent *agent = &model->agent;
  Features features;
  encode(agent, state, agent_observation(agent, state), &features);
  sink_reals(sink, features.values, ((const Coached *)agent->plan)->guide.count);
}

static void write_corrections(Sink *sink, const Model *model, const State *state) {
  sink_integer(sink, *corrections(&model->agent, state));
}

RECONSTRUCTION_WRITERS(decoder_reconstruct)

static const Readout readouts[] = {
    FEATURES_READOUT(write_features),
    DECODER_READOUTS,
    {"coached", maze_write_coached, 0, "Whether the robot now drives with the teacher beside it."},
    {"corrections", write_corrections, READOUT_MEASURE, "Ticks on which the teacher steered."},
    {0},
};

const Controller maze_raahn_coached = {
    .name = "raahn_coached",
    .summary = "Learns features while the autopilot drives. It then drives itself, and learns the "
               "way from a teacher's corrections.",
    .params = (const Param *const[]){guide_params, teacher_params, feature_params, decoder_params,
                                     output_params, NULL},
    .defaults =
        (const ParamDefault[]){
            {"features", 32}, {"autoencoder_rate", 0.005}, {"guide_rate", 0.1}, {0}},
    .readouts = readouts,
    .needs = "crumbs",
    .wants_padding = true,
    .act_is_pure = true,
    .plan_size = sizeof(Coached),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .act = act,
    .learn = learn,
    .cost = cost,
};
