#include "experiments/sizing.h"

#include "scheduler/scheduler.h"

#include <math.h>
#include <stdlib.h>

static bool measure_model(const Plan *plan, const Condition *condition, const Model *model,
                          TrialCost *cost, Error *error) {
  State *state = state_allocate(&model->layout);
  Recorder recorder = {plan, condition, model, .tally = calloc(1, tally_size(plan))};
  bool sound = (state && recorder.tally) || FAIL_NO_MEMORY(error);
  if (sound) {
    episode_start(model, state, condition->seed, NULL);
    double episode = fmax(1, plan->world->cost(model, state, INT32_MAX));
    *cost = (TrialCost){episode, episode * (double)condition->episodes, model->layout.size};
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

double sizing_slice(const Sizing *sizing) {
  return sizing->among_sessions ? SLICE_NANOSECONDS : 50e6;
}

enum {
  TOGETHER_MIN = 4,
  LANES = 16,    // batches come in multiples of it, as the worlds' lanes do
  GAIN_MAX = 20, // as the next condition's episodes may not end early
  BATCH_TRIALS_MAX = 2048,
  BATCH_BYTES_MAX = 4 << 20,
};

// Lanes idle while a batch's last episodes end, so trials that run together get several slices.
static double most_together(const Sizing *sizing, const TrialCost *cost) {
  double nanoseconds = (sizing->among_sessions ? 4 : 10) * sizing_slice(sizing);
  return fmin(nanoseconds * sizing->gain / cost->episode_nanoseconds,
              BATCH_BYTES_MAX / (double)cost->state_bytes);
}

void sizing_choose(Sizing *sizing, const Plan *plan, const TrialCost *cost, int64_t left,
                   int64_t left_each, Portion *portion) {
  const Variant *variant = plan_variant_of(plan, portion->condition);
  if (variant != sizing->gain_of) {
    *sizing = (Sizing){sizing->among_sessions, 1, variant};
  }
  double count = most_together(sizing, cost);
  portion->together = plan->world->finish_all && fmin(count, (double)left) >= TOGETHER_MIN;
  count = portion->together ? count : 50e6 / cost->trial_nanoseconds;
  // Batches shrink towards the end, so that the threads end together.
  count = fmin(count, fmax((double)left_each / 2, portion->together ? LANES : 1));
  int64_t most = (int64_t)fmax(1, fmin(count, BATCH_TRIALS_MAX));
  most -= most > LANES ? most % LANES : 0;
  // Two even batches fill the lanes better than a full one and a remnant.
  portion->count = left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
}

void sizing_learn(Sizing *sizing, const Plan *plan, const TrialCost *cost, const Batch *finished) {
  const Portion *portion = &finished->portion;
  if (portion->together && plan_variant_of(plan, portion->condition) == sizing->gain_of) {
    double gain = (double)portion->count * cost->trial_nanoseconds / (double)finished->nanoseconds;
    sizing->gain = fmax(1, fmin((sizing->gain + gain) / 2, GAIN_MAX));
  }
}
