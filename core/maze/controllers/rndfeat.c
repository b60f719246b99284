#include "maze/controller.h"
#include "maze/layers/features.h"

const MazeController maze_rndfeat = {
    .base = {.name = "rndfeat",
             .summary = "Hebbian learning from the rangefinders and from fixed random features of "
                        "the crumb sensors.",
             .params = (const Param *const[]){feature_params, output_params, NULL},
             .readouts = (const Readout[]){FEATURES_READOUT, {0}}},
    .needs_crumbs = true,
    .plan_size = sizeof(FeatureLayer),
    .prepare = features_prepare,
    .start = features_start,
    .refresh = features_refresh,
    .steer = features_steer,
    .learn = features_learn,
    .cost = features_cost,
};
