// bench_sweep SPEC: runs the spec's trials on the world's kernels alone, and records nothing.
#include "experiments/plan.h"
#include "experiments/spec.h"
#include "scheduler/scratch.h"

#include <stdio.h>
#include <stdlib.h>

enum { TOGETHER = 1024 };

static bool run_condition(const Plan *plan, size_t index, Scratch *scratch, Error *error) {
  Condition condition;
  plan_condition(plan, index, &condition);
  Model *model = condition_model(plan, &condition, simd_best(), error);
  if (!model) {
    return false;
  }
  State *states[TOGETHER];
  int64_t width = plan->trials < TOGETHER ? plan->trials : TOGETHER;
  void *memory = scratch_borrow(scratch, model->scratch_size);
  bool ready = memory != NULL;
  for (int64_t i = 0; i < width; i++) {
    ready &= (states[i] = state_allocate(&model->layout)) != NULL;
  }
  for (int64_t first = 0; ready && first < plan->trials; first += width) {
    int64_t count = plan->trials - first < width ? plan->trials - first : width;
    for (int64_t i = 0; i < count; i++) {
      episode_start(model, states[i], condition_trial_seed(&condition, first + i), NULL);
    }
    episodes_finish(model, states, (size_t)count, memory);
  }
  for (int64_t i = 0; i < width; i++) {
    free(states[i]);
  }
  plan->world->model_destroy(model);
  return ready || FAIL_NO_MEMORY(error);
}

int main(int argc, char **argv) {
  Error error = {.message = "give a spec"};
  cJSON *spec = argc == 2 ? spec_read_file(argv[1], &error) : NULL;
  Plan *plan = spec ? plan_read(spec, NULL, &error) : NULL;
  Scratch scratch = {0};
  bool ran = plan != NULL;
  for (size_t i = 0; ran && i < plan->condition_count; i++) {
    ran = run_condition(plan, i, &scratch, &error);
  }
  if (!ran) {
    fprintf(stderr, "%s\n", error.message);
  }
  scratch_free(&scratch);
  plan_free(plan);
  return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
