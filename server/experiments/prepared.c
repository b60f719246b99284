#include "experiments/prepared.h"

#include <stdlib.h>

PreparedCondition *prepared_create(const Plan *plan, size_t condition, Simd simd) {
  PreparedCondition *prepared = malloc(sizeof *prepared);
  if (prepared) {
    *prepared = (PreparedCondition){.plan = plan, .index = condition, .holders = 1, .simd = simd};
    if (uv_mutex_init(&prepared->lock) == 0) {
      return prepared;
    }
  }
  free(prepared);
  return NULL;
}

PreparedCondition *prepared_hold(PreparedCondition *prepared) {
  prepared->holders++;
  return prepared;
}

void prepared_release(PreparedCondition *prepared) {
  if (prepared && --prepared->holders == 0) {
    if (prepared->model) {
      prepared->plan->world->model_destroy(prepared->model);
    }
    uv_mutex_destroy(&prepared->lock);
    free(prepared->coordinates.text);
    free(prepared);
  }
}

bool prepared_make_model(PreparedCondition *prepared, Error *error) {
  uv_mutex_lock(&prepared->lock);
  if (!prepared->model) {
    plan_condition(prepared->plan, prepared->index, &prepared->condition);
    prepared->points = curve_points(prepared->plan, &prepared->condition);
    prepared->coordinates.length = 0;
    rows_add_coordinates(&prepared->coordinates, prepared->plan, &prepared->condition);
    prepared->model = condition_model(prepared->plan, &prepared->condition, prepared->simd, error);
  }
  bool ready = prepared->model != NULL;
  if (ready && prepared->coordinates.failed) {
    ready = FAIL_NO_MEMORY(error);
  }
  uv_mutex_unlock(&prepared->lock);
  return ready;
}
