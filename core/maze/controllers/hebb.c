#include "maze/controller.h"
#include "maze/layers/output.h"

static bool prepare(MazeModel *model, Error *error) {
  (void)error;
  output_prepare(model, model->crumbs.sensors, "crumb_weights");
  return true;
}

const MazeController maze_hebb = {
    .base = {.name = "hebb",
             .summary = "Hebbian learning from the rangefinders and the raw crumb sensors.",
             .params = (const Param *const[]){output_params, NULL}},
    .needs_crumbs = true,
    .plan_size = sizeof(OutputLayer),
    .prepare = prepare,
    .start = output_start,
    .refresh = output_refresh,
    .steer = output_steer,
    .learn = output_learn,
    .cost = output_cost,
};
