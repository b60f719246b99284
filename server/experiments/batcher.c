#include "experiments/batcher.h"

#include "experiments/curves.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

// A batch must be long enough that handing it to a worker costs little. It should be no longer,
// since a crash loses all of it. The time is the world's estimate for trials that never end early.
static const double BATCH_NANOSECONDS = 0.5e9;

enum {
  BATCH_TRIALS_MAX = 16384,
  BATCH_BYTES = 1 << 20,      // in which small conditions share a batch
  STATES_BYTES_MAX = 1 << 20, // so that they stay in a processor's own cache
  CELL_BYTES = 16,            // roughly
};

static TrialCost cost_of(const Plan *plan, const Condition *condition, const Model *model,
                         const State *state) {
  double episode = engine_cost(model, state, INT32_MAX) / fmax(1, (double)model->speedup_together);
  double trials = fmin((double)plan->trials, BATCH_TRIALS_MAX);
  double size = (double)model->layout.size;
  size_t width =
      (size_t)fmax(1, fmin(fmin((double)model->best_together, STATES_BYTES_MAX / size), trials));
  size_t cells =
      plan->keeps_rows ? (size_t)trials * (plan->coordinate_count + plan->measure_count) : 0;
  return (TrialCost){fmax(1, episode) * (double)condition->episodes, width,
                     model->bytes + (width + 1) * model->layout.size + tally_size(plan) +
                         cells * CELL_BYTES};
}

// This is not a part of reading the plan, so that the results of a stored one can always be read.
static bool check_averages(const Plan *plan, const Variant *variant, Error *error) {
  for (size_t i = 0; i < plan->measure_count; i++) {
    const Readout *readout = variant->readouts[i];
    if (plan->measures[i].shape && readout && (readout->flags & READOUT_WORD)) {
      return FAIL(error, ERROR_INVALID, "averages",
                  "%s holds words and not numbers, so it cannot be averaged", readout->name);
    }
  }
  return true;
}

// Recording a trial shows whether its fields have the shapes that the plan expects.
static bool measure_model(const Plan *plan, const Condition *condition, const Model *model,
                          TrialCost *cost, Error *error) {
  State *state = state_allocate(&model->layout);
  Recorder recorder = {plan, condition, model, .tally = calloc(1, tally_size(plan))};
  bool recorded = false;
  if (state && recorder.tally) {
    episode_start(model, state, condition->seed, NULL);
    *cost = cost_of(plan, condition, model, state);
    recorded = recorder_add(&recorder, 0, state, 0, error) &&
               (plan->is_stored || curves_check(&recorder, state, error));
  } else {
    (void)FAIL_NO_MEMORY(error);
  }
  free(recorder.tally);
  free(state);
  return recorded;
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
  if (!plan->is_stored && !check_averages(plan, measured.variant, error)) {
    return false;
  }
  Model *model = condition_model(plan, &measured, simd, error);
  if (!model) {
    return false;
  }
  bool succeeded = measure_model(plan, &measured, model, cost, error);
  plan->world->model_destroy(model);
  return succeeded;
}

size_t batcher_batch_bytes(const Batcher *batcher) {
  size_t most = BATCH_BYTES;
  for (size_t i = 0; i < batcher->plan->condition_count; i++) {
    most = batcher->costs[i].batch_bytes > most ? batcher->costs[i].batch_bytes : most;
  }
  return most;
}

// What a batch can still take.
typedef struct {
  double width, trials, nanoseconds, bytes;
} Room;

// Batches start small, so that results come soon, and end small, so that the threads end together.
static Room room_of_batch(const Batcher *batcher, int64_t total) {
  double threads = (double)batcher->threads;
  double ending = (double)(total - batcher->done) / (threads > 1 ? 2 * threads : 1);
  double trials = fmin(BATCH_PORTIONS_MAX + (double)batcher->done / threads, ending);
  return (Room){ceil((double)total / threads), fmin(trials, BATCH_TRIALS_MAX), BATCH_NANOSECONDS,
                BATCH_BYTES};
}

// How many of the `left` trials of a condition to take. After a batch's first portion, that is all
// of them or none.
static int64_t count_within(const Room *room, const TrialCost *cost, int64_t left, bool is_first) {
  double fits = fmin(room->nanoseconds / cost->nanoseconds, room->trials);
  if (!is_first) {
    return (double)left <= fits && (double)cost->batch_bytes <= room->bytes ? left : 0;
  }
  double width = fmin((double)cost->width, room->width);
  int64_t most = (int64_t)(width * fmax(1, floor(fits / width)));
  if (left <= most) {
    return left;
  }
  // Two even batches fill the lanes better than a full one and a small one.
  return left < 2 * most ? (left + 1) / 2 : most;
}

bool batcher_fill(Batcher *batcher, Batch *batch, Error *error) {
  const Plan *plan = batcher->plan;
  Shard shard = batcher->shard;
  int64_t total = shard_trials(shard, plan);
  assert(batcher->done < total);
  Room room = room_of_batch(batcher, total);
  batch_empty(batch);
  while (batcher->done < total && batch->count < BATCH_PORTIONS_MAX) {
    int64_t row = batcher->done * shard.count + shard.index;
    size_t condition = (size_t)(row / plan->trials);
    const TrialCost *cost = &batcher->costs[condition];
    int64_t left = shard_trials_before(shard, plan, condition + 1) - batcher->done;
    int64_t count = count_within(&room, cost, left, batch->count == 0);
    if (count == 0) {
      break;
    }
    if (!batcher->prepared || batcher->prepared->index != condition) {
      prepared_release(batcher->prepared);
      if (!(batcher->prepared = prepared_create(plan, condition, batcher->simd))) {
        return FAIL_NO_MEMORY(error);
      }
    }
    int64_t width = count < (int64_t)cost->width ? count : (int64_t)cost->width;
    batch_include(batch, batcher->prepared,
                  (Portion){condition, row % plan->trials, shard.count, count, width});
    batcher->done += count;
    room.trials -= (double)count;
    room.nanoseconds -= (double)count * cost->nanoseconds;
    room.bytes -= (double)cost->batch_bytes;
  }
  return true;
}
