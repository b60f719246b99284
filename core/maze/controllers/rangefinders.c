#include "maze/controller.h"
#include "maze/layers/output.h"

static bool prepare(Agent *agent, Error *error) {
  (void)error;
  output_prepare(agent, 0, NULL);
  return true;
}

const Controller maze_rangefinders = {
    .name = "rangefinders",
    .summary = "Hebbian learning from the rangefinders alone, which learns to follow a "
               "wall.",
    .params = (const Param *const[]){output_params, NULL},
    .needs = "rays",
    .wants_padding = true,
    .act_is_pure = true,
    .plan_size = sizeof(OutputLayer),
    .prepare = prepare,
    .start = output_start,
    .refresh = output_refresh,
    .act = output_act,
    .learn = output_learn,
    .cost = output_cost,
};
