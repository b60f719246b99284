#include "experiments/pace.h"

#include "scheduler/scheduler.h"

#include <math.h>
#include <stdlib.h>

static bool measure_model(const Plan *plan, const Condition *condition, const Model *model,
                          Pace *pace, Error *error) {
  State *state = state_allocate(&model->layout);
  Recorder recorder = {plan, condition, model, .tally = calloc(1, tally_size(plan))};
  bool sound = (state && recorder.tally) || FAIL_NO_MEMORY(error);
  if (sound) {
    episode_start(model, state, condition->seed, NULL);
    double episode = fmax(1, plan->world->cost(model, state, INT32_MAX));
    *pace = (Pace){episode, episode * (double)condition->episodes, model->layout.size};
    sound = recorder_add(&recorder, 0, state, error);
  }
  free(recorder.tally);
  free(state);
  return sound;
}

bool pace_measure(const Plan *plan, size_t condition, Simd simd, Pace *pace, Error *error) {
  Condition measured;
  plan_condition(plan, condition, &measured);
  Model *model = condition_model(plan, &measured, simd, error);
  if (!model) {
    return false;
  }
  bool sound = measure_model(plan, &measured, model, pace, error);
  plan->world->model_destroy(model);
  return sound;
}

double pace_slice(bool among_sessions) {
  return among_sessions ? SLICE_NANOSECONDS : 50e6;
}

// Lanes idle while a batch's last episodes end, so trials that run together need large batches.
// Lanes and early ends make those some twenty times quicker than their estimate.
enum { LANES_FILLED = 32, TOGETHER_GAIN = 20, BATCH_TRIALS_MAX = 2048, BATCH_BYTES_MAX = 2 << 20 };

void pace_portion(const Plan *plan, const Pace *pace, bool among_sessions, int64_t left,
                  int64_t left_each, Portion *portion) {
  double side_by_side = (among_sessions ? 4e6 : 500e6) * TOGETHER_GAIN / pace->episode_nanoseconds;
  portion->together = plan->world->finish_all && side_by_side >= LANES_FILLED;
  double count = portion->together ? fmin(side_by_side, BATCH_BYTES_MAX / (double)pace->state_bytes)
                                   : pace_slice(false) / pace->trial_nanoseconds;
  // Batches shrink towards the end, so that the threads end together.
  count = fmin(count, fmax((double)left_each / 2, portion->together ? LANES_FILLED : 1));
  count = fmax(1, fmin(count, BATCH_TRIALS_MAX));
  portion->count = (int64_t)ceil((double)left / ceil((double)left / floor(count)));
}
