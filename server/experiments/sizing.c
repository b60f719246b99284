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

// Long enough that handing it to a worker costs nothing.
static const double BATCH_NANOSECONDS = 50e6;

double sizing_slice(const Sizing *sizing) {
  return sizing->among_sessions ? SLICE_NANOSECONDS : BATCH_NANOSECONDS;
}

enum {
  WIDTH_MIN = 4, // below which lanes gain nothing
  LANES = 16,    // widths come in multiples of it, as the worlds' lanes do
  WIDTH_MAX = 1024,
  WIDTH_BYTES_MAX = 4 << 20,
  SURE_GAIN_MAX = 20, // as the next condition's episodes may not end early
  BATCH_TRIALS_MAX = 8192,
};

// Lanes idle while their last episodes end, so trials that run together get several slices.
static double widest(const Sizing *sizing, const TrialCost *cost) {
  double nanoseconds = (sizing->among_sessions ? 4 : 10) * sizing_slice(sizing);
  double width = nanoseconds * fmin(sizing->gain, SURE_GAIN_MAX) / cost->episode_nanoseconds;
  return fmin(width, fmin(WIDTH_MAX, WIDTH_BYTES_MAX / (double)cost->state_bytes));
}

void sizing_choose(Sizing *sizing, const Plan *plan, const TrialCost *cost, int64_t left,
                   int64_t left_each, Portion *portion) {
  const Variant *variant = plan_variant_of(plan, portion->condition);
  if (variant != sizing->gain_of) {
    *sizing = (Sizing){sizing->among_sessions, 1, variant};
  }
  // Batches shrink towards the end, so that the threads end together.
  double share = (double)left_each / 2;
  int64_t width =
      plan->world->finish_all ? (int64_t)fmin(widest(sizing, cost), fmax(share, LANES)) : 1;
  width -= width > LANES ? width % LANES : 0;
  // Two even batches fill the lanes better than a full one and a remnant.
  width = left <= width ? left : left < 2 * width ? (left + 1) / 2 : width;
  portion->width = width < WIDTH_MIN ? 1 : width;
  double worth_a_batch = BATCH_NANOSECONDS * sizing->gain / cost->trial_nanoseconds;
  int64_t count = (int64_t)fmin(fmin(worth_a_batch, share), fmin(BATCH_TRIALS_MAX, (double)left));
  portion->count = count < portion->width ? portion->width : count - count % portion->width;
}

void sizing_learn(Sizing *sizing, const Plan *plan, const TrialCost *cost, const Batch *finished) {
  const Portion *portion = &finished->portion;
  if (portion->width > 1 && plan_variant_of(plan, portion->condition) == sizing->gain_of) {
    double gain =
        (double)portion->count * cost->trial_nanoseconds / fmax(1, (double)finished->nanoseconds);
    sizing->gain = fmax(1, (sizing->gain + gain) / 2);
  }
}
