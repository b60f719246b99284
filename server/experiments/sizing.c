#include "experiments/sizing.h"

#include <math.h>
#include <stdlib.h>

// A batch is long enough that handing it over costs nothing, and no longer, since a crash loses all
// of it. The time is by the world's estimate, which does not count on early ends.
static const double BATCH_NANOSECONDS = 0.5e9;

enum {
  BATCH_TRIALS_MAX = 16384,
  STATES_BYTES_MAX = 1 << 20, // so that they stay in a processor's own cache
  CELL_BYTES = 16,            // roughly
};

static TrialCost cost_of(const Plan *plan, const Condition *condition, const Model *model,
                         const State *state) {
  const World *world = plan->world;
  double episode = world->cost(model, state, INT32_MAX) / fmax(1, (double)world->speedup_together);
  double trials = fmin((double)plan->trials, BATCH_TRIALS_MAX);
  double size = (double)model->layout.size;
  size_t width =
      (size_t)fmax(1, fmin(fmin((double)world->best_together, STATES_BYTES_MAX / size), trials));
  size_t cells =
      plan->keeps_rows ? (size_t)trials * (plan->coordinate_count + plan->measure_count) : 0;
  return (TrialCost){fmax(1, episode) * (double)condition->episodes, width,
                     model->bytes + (width + 1) * model->layout.size + tally_size(plan) +
                         cells * CELL_BYTES};
}

// Recording a trial shows whether its fields have the shapes that the plan expects.
static bool measure_model(const Plan *plan, const Condition *condition, const Model *model,
                          TrialCost *cost, Error *error) {
  State *state = state_allocate(&model->layout);
  Recorder recorder = {plan, condition, model, .tally = calloc(1, tally_size(plan))};
  bool sound = (state && recorder.tally) || FAIL_NO_MEMORY(error);
  if (sound) {
    episode_start(model, state, condition->seed, NULL);
    *cost = cost_of(plan, condition, model, state);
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

// Batches shrink towards the end, so that the threads end together, but not so far that lanes idle.
Room room_of_batch(int64_t total, int64_t left, size_t threads) {
  double trials = fmin((double)left / (double)(threads > 1 ? 2 * threads : 1), BATCH_TRIALS_MAX);
  return (Room){ceil((double)total / (double)threads), trials, BATCH_NANOSECONDS, BATCH_BYTES,
                true};
}

bool room_take(Room *room, const TrialCost *cost, int64_t left, Portion *portion) {
  double fits = fmin(room->nanoseconds / cost->nanoseconds, room->trials);
  if (!room->is_empty && (fits < (double)left || room->bytes < (double)cost->batch_bytes)) {
    return false;
  }
  double width = fmin((double)cost->width, room->width);
  int64_t most = room->is_empty ? (int64_t)(width * fmax(1, floor(fits / width))) : left;
  // Two even batches fill the lanes better than a full one and a remnant.
  portion->count = left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
  portion->width = (int64_t)fmin(width, (double)portion->count);
  room->trials -= (double)portion->count;
  room->nanoseconds -= (double)portion->count * cost->nanoseconds;
  room->bytes -= (double)cost->batch_bytes;
  room->is_empty = false;
  return true;
}
