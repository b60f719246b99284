#include "maze/controller.h"
#include "maze/layers/output.h"

#include <string.h>

static bool prepare(MazeModel *model, Error *error) {
  (void)error;
  output_prepare(model, model->crumbs.sensors, "crumb_weights");
  return true;
}

static void take_in_crumbs(const MazeModel *model, MazeState *state) {
  memcpy(output_other_inputs(model, state), floats_at(state, model->crumb_activations_at),
         lanes_padded(model->crumbs.sensors) * sizeof(float));
}

static void refresh(const MazeModel *model, MazeState *state) {
  output_refresh(model, state);
  take_in_crumbs(model, state);
}

static void update(const MazeModel *model, MazeState *state, void *scratch) {
  output_update(model, state, scratch);
  take_in_crumbs(model, state);
}

const MazeController maze_hebb = {
    .base = {.name = "hebb",
             .summary = "Hebbian learning from the rangefinders and the raw crumb sensors.",
             .params = (const Param *const[]){output_params, NULL}},
    .needs_crumbs = true,
    .plan_size = sizeof(OutputLayer),
    .prepare = prepare,
    .start = output_start,
    .refresh = refresh,
    .steer = output_steer,
    .update = update,
    .cost = output_cost,
};
