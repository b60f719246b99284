#include "experiments/sizing.h"

#include <math.h>
#include <stdlib.h>

static bool measure_model(const Plan *plan, const Condition *condition, const Model *model,
                          TrialCost *cost, Error *error) {
  State *state = state_allocate(&model->layout);
  Recorder recorder = {plan, condition, model, .tally = calloc(1, tally_size(plan))};
  bool sound = (state && recorder.tally) || FAIL_NO_MEMORY(error);
  if (sound) {
    episode_start(model, state, condition->seed, NULL);
    double episode = fmax(1, plan->world->cost(model, state, INT32_MAX)) /
                     fmax(1, (double)plan->world->speedup_together);
    size_t fits = BATCH_STATE_BYTES / model->layout.size;
    size_t width = fits < plan->world->best_together ? fits : plan->world->best_together;
    *cost = (TrialCost){episode * (double)condition->episodes, width ? width : 1};
    sound = recorder_add(&recorder, 0, state, error);
  }
  free(recorder.tally);
  free(state);
  return sound;
}

bool trial_cost_find(const Plan *plan, size_t condition, Simd simd, TrialCost *cost, Error *error) {
  Condition measured;
  plan_condition(plan, condition, &measured);
  const Controller *controller = measured.spec.controller;
  if (controller->takes_actions) {
    return FAIL(error, ERROR_INVALID, "controller",
                "\"%s\" waits for a client's actions, so it cannot run in an experiment",
                controller->name);
  }
  Model *model = condition_model(plan, &measured, simd, error);
  if (!model) {
    return false;
  }
  bool sound = measure_model(plan, &measured, model, cost, error);
  plan->world->model_destroy(model);
  return sound;
}

// A batch is long enough that handing it over costs nothing, and no longer, since a crash loses all
// of it. The time is by the world's estimate, which does not count on early ends.
static const double BATCH_NANOSECONDS = 0.25e9;
enum { BATCH_TRIALS_MAX = 8192 };

void portion_size(Portion *portion, const TrialCost *cost, int64_t left, int64_t share) {
  double width = fmin((double)cost->width, (double)share);
  double enough =
      fmin(fmin(BATCH_NANOSECONDS / cost->nanoseconds, BATCH_TRIALS_MAX), (double)share);
  int64_t count = (int64_t)(width * fmax(1, floor(enough / width)));
  // Two even batches fill the lanes better than a full one and a remnant.
  portion->count = left <= count ? left : left < 2 * count ? (left + 1) / 2 : count;
  portion->width = (int64_t)fmin(width, (double)portion->count);
}
