// bench_sweep SPEC...: runs the specs' trials on the world's kernels alone, and records nothing.
#include "base/engine.h"
#include "experiments/condition.h"
#include "experiments/plan_read.h"
#include "experiments/spec.h"
#include "scheduler/scratch.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH_MAX = 1024, WIDTH_BYTES_MAX = 1 << 20 };

// Each state that ends takes the next trial, so the lanes drain only once.
static void run_trials(const Model *model, const Condition *condition, int64_t trials,
                       Rollout **ring, int64_t width, void *scratch) {
  for (int64_t trial = 0, front = 0; trial < trials + width; trial++) {
    while (trial >= width && rollout_is_due(ring[front])) {
      engine_advance(model, ring + front, (size_t)width, HUGE_VAL, scratch);
    }
    if (trial < trials) {
      episode_start(model, ring[front]->state, condition_trial_seed(condition, trial), NULL);
    }
    front = front + 1 < width ? front + 1 : 0;
  }
}

static bool run_condition(const Plan *plan, size_t index, Scratch *scratch, Error *error) {
  Condition condition;
  plan_condition(plan, index, &condition);
  Model *model = condition_model(plan, &condition, simd_best(), error);
  if (!model) {
    return false;
  }
  size_t size = model->layout.size;
  size_t width =
      (size_t)fmin(fmin(WIDTH_MAX, (double)plan->trials), WIDTH_BYTES_MAX / (double)size);
  char *memory = scratch_borrow(scratch, width * size + model->scratch_size);
  Rollout rollouts[WIDTH_MAX];
  Rollout *ring[2 * WIDTH_MAX] = {0};
  for (size_t i = 0; memory && i < width; i++) {
    rollouts[i] = rollout_to_end((State *)(memory + i * size));
    ring[i] = ring[width + i] = &rollouts[i];
  }
  if (ring[0]) {
    run_trials(model, &condition, plan->trials, ring, (int64_t)width, memory + width * size);
  }
  plan->world->model_destroy(model);
  return memory || FAIL_NO_MEMORY(error);
}

static bool run_spec(const char *path, Scratch *scratch, Error *error) {
  cJSON *spec = spec_read_file(path, error);
  Plan *plan = spec ? plan_read(spec, NULL, error) : NULL;
  bool ran = plan != NULL;
  for (size_t i = 0; ran && i < plan->condition_count; i++) {
    ran = run_condition(plan, i, scratch, error);
  }
  plan_free(plan);
  return ran;
}

int main(int argc, char **argv) {
  Error error = {.message = "give a spec"};
  Scratch scratch = {0};
  bool ran = argc > 1;
  for (int i = 1; ran && i < argc; i++) {
    ran = run_spec(argv[i], &scratch, &error);
  }
  if (!ran) {
    fprintf(stderr, "%s\n", error.message);
  }
  scratch_free(&scratch);
  return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
