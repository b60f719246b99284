#include "maze/controller.h"
#include "maze/layers/output.h"

static bool prepare(MazeModel *model, Error *error) {
  (void)error;
  output_prepare(model, 0, NULL);
  return true;
}

const MazeController maze_rangefinders = {
    .base = {.name = "rangefinders",
             .summary = "Hebbian learning from the rangefinders alone, which learns to follow a "
                        "wall.",
             .params = (const Param *const[]){output_params, NULL}},
    .plan_size = sizeof(OutputLayer),
    .prepare = prepare,
    .start = output_start,
    .refresh = output_refresh,
    .steer = output_steer,
    .learn = output_learn,
    .cost = output_cost,
};
