// The real-time autoencoder-augmented Hebbian network: the features are an autoencoder's, trained
// at intervals on the latest samples of the crumb sensors.
#include "maze/controller.h"
#include "maze/layers/decoder.h"

static bool prepare(MazeModel *model, Error *error) {
  return features_prepare(model, error) && decoder_prepare(model, error);
}

static void start(const MazeModel *model, MazeState *state) {
  features_start(model, state);
  decoder_start(model, state);
}

static void refresh(const MazeModel *model, MazeState *state) {
  features_refresh(model, state);
  decoder_refresh(model, state);
}

static void learn(const MazeModel *model, MazeState *state, const Move *move) {
  if (move->training) {
    features_learn(model, state, move);
    decoder_learn(model, state, move);
  }
}

static double cost(const MazeModel *model, const MazeState *state, int64_t ticks,
                   int64_t training) {
  return features_cost(model, state, ticks, training) + decoder_cost(model, state, training);
}

RECONSTRUCTION_WRITERS(decoder_reconstruct)

static const Readout readouts[] = {FEATURES_READOUT, DECODER_READOUTS, {0}};

const MazeController maze_raahn = {
    .base = {.name = "raahn",
             .summary = "Hebbian learning from the rangefinders and from features of the crumb "
                        "sensors, which an autoencoder learns at the same time.",
             .params = (const Param *const[]){feature_params, decoder_params, output_params, NULL},
             .readouts = readouts},
    .needs_crumbs = true,
    .plan_size = sizeof(DecoderLayer),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .steer = features_steer,
    .learn = learn,
    .cost = cost,
};
