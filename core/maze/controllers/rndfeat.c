#include "maze/controller.h"
#include "maze/layers/features.h"

const Controller maze_rndfeat = {
    .name = "rndfeat",
    .summary = "Hebbian learning from the rangefinders and from fixed random features of "
               "the crumb sensors.",
    .params = (const Param *const[]){feature_params, output_params, NULL},
    .readouts = (const Readout[]){FEATURES_READOUT(features_write), {0}},
    .needs = "crumbs",
    .wants_padding = true,
    .act_is_pure = true,
    .plan_size = sizeof(FeatureLayer),
    .prepare = features_prepare,
    .start = features_start,
    .refresh = features_refresh,
    .act = features_act,
    .learn = features_learn,
    .cost = features_cost,
};
