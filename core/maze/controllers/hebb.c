#include "maze/controller.h"
#include "maze/layers/output.h"

static bool prepare(Agent *agent, Error *error) {
  (void)error;
  output_prepare(agent, crumb_sensors(agent).count, "crumb_weights");
  return true;
}

const Controller maze_hebb = {
    .name = "hebb",
    .summary = "Hebbian learning from the rangefinders and the raw crumb sensors.",
    .params = (const Param *const[]){output_params, NULL},
    .needs = "crumbs",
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
