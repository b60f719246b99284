#include "experiments/stage.h"

#include <stdlib.h>

Stage *stage_create(const Plan *plan, size_t condition, Simd simd) {
  Stage *stage = malloc(sizeof *stage);
  if (stage) {
    *stage = (Stage){.plan = plan, .index = condition, .holders = 1, .simd = simd};
    if (uv_mutex_init(&stage->lock) == 0) {
      return stage;
    }
  }
  free(stage);
  return NULL;
}

Stage *stage_hold(Stage *stage) {
  stage->holders++;
  return stage;
}

void stage_release(Stage *stage) {
  if (stage && --stage->holders == 0) {
    if (stage->model) {
      stage->plan->world->model_destroy(stage->model);
    }
    uv_mutex_destroy(&stage->lock);
    free(stage->coordinates.text);
    free(stage);
  }
}

bool stage_prepare(Stage *stage, Error *error) {
  uv_mutex_lock(&stage->lock);
  if (!stage->model) {
    plan_condition(stage->plan, stage->index, &stage->condition);
    stage->points = curve_points(stage->plan, &stage->condition);
    stage->coordinates.length = 0;
    rows_add_coordinates(&stage->coordinates, stage->plan, &stage->condition);
    stage->model = condition_model(stage->plan, &stage->condition, stage->simd, error);
  }
  bool ready = stage->model && (!stage->coordinates.failed || FAIL_NO_MEMORY(error));
  uv_mutex_unlock(&stage->lock);
  return ready;
}
