// The real-time autoencoder-augmented Hebbian network: the features are an autoencoder's, trained
// at intervals on the latest samples of the crumb sensors.
#include "maze/controller.h"
#include "maze/layers/decoder.h"

static bool prepare(Agent *agent, Error *error) {
  return features_prepare(agent, error) && decoder_prepare(agent, error);
}

static void start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  features_start(agent, state, given, scratch);
  decoder_start(agent, state);
}

static void refresh(const Agent *agent, State *state) {
  features_refresh(agent, state);
  decoder_refresh(agent, state);
}

static bool learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  if (step->training) {
    features_learn(agent, state, step, scratch);
    decoder_learn(agent, state, step, scratch);
  }
  return true;
}

static double cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  return features_cost(agent, state, ticks, training) + decoder_cost(agent, state, training);
}

RECONSTRUCTION_WRITERS(decoder_reconstruct)

static const Readout readouts[] = {FEATURES_READOUT(features_write), DECODER_READOUTS, {0}};

const Controller maze_raahn = {
    .name = "raahn",
    .summary = "Hebbian learning from the rangefinders and from features of the crumb "
               "sensors, which an autoencoder learns at the same time.",
    .params = (const Param *const[]){feature_params, decoder_params, output_params, NULL},
    .readouts = readouts,
    .needs = "crumbs",
    .wants_padding = true,
    .act_is_pure = true,
    .plan_size = sizeof(DecoderLayer),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .act = features_act,
    .learn = learn,
    .cost = cost,
};
