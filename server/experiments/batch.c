#include "experiments/batch.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct Ring Ring;

void batch_empty(Batch *batch) {
  for (; batch->current < batch->count; batch->current++) {
    prepared_release(batch->conditions[batch->current]);
  }
  batch->count = batch->current = batch->rows.length = 0;
  batch->ring = (Ring){0};
}

void batch_include(Batch *batch, PreparedCondition *prepared, Portion portion) {
  assert(batch->count < BATCH_PORTIONS_MAX && batch->current == 0 && !batch->ring.rollouts);
  assert(portion.width >= 1 && portion.width <= portion.count);
  batch->conditions[batch->count] = prepared_hold(prepared);
  batch->portions[batch->count++] = portion;
}

void batch_free(Batch *batch) {
  batch_empty(batch);
  scratch_free(&batch->memory);
  scratch_free(&batch->tallies);
  free(batch->rows.text);
}

static int64_t trial_at(const Portion *portion, int64_t place) {
  return portion->first_trial + place * portion->stride;
}

// Curves are of a trial's last episode.
static void aim_rollout(const PreparedCondition *prepared, Rollout *rollout, int64_t episode) {
  *rollout = rollout_to_end(rollout->state);
  if (episode + 1 == prepared->condition.episodes) {
    curves_begin(&prepared->points, rollout);
  }
}

static void begin_trial(const PreparedCondition *prepared, Rollout *rollout, int64_t trial) {
  episode_start(prepared->model, rollout->state, condition_trial_seed(&prepared->condition, trial),
                NULL);
  aim_rollout(prepared, rollout, 0);
}

void episode_continue(const Model *model, State *state, State *spare) {
  memcpy(spare, state, model->layout.size);
  episode_start(model, state, episode_next_seed(spare), spare);
}

static bool begin_portion(Batch *batch, Error *error) {
  PreparedCondition *prepared = batch->conditions[batch->current];
  const Portion *portion = &batch->portions[batch->current];
  if (!prepared_make_model(prepared, error)) {
    return false;
  }
  size_t width = (size_t)portion->width;
  size_t size = prepared->model->layout.size;
  size_t beside_state = sizeof(Rollout) + 2 * sizeof(Rollout *) + sizeof(double);
  char *memory = scratch_borrow(&batch->memory, (width + 1) * size + width * beside_state);
  size_t tallies_size = batch->count * tally_size(prepared->plan);
  if (!memory || (batch->current == 0 && !scratch_borrow(&batch->tallies, tallies_size))) {
    return FAIL_NO_MEMORY(error);
  }
  memset(tally_at(prepared->plan, batch->tallies.memory, batch->current), 0,
         tally_size(prepared->plan));
  Rollout *rollouts = (Rollout *)(memory + (width + 1) * size);
  Rollout **twice = (Rollout **)(rollouts + width);
  double *earlier_rewards = memset(twice + 2 * width, 0, width * sizeof(double));
  batch->ring = (Ring){twice, earlier_rewards, (State *)(memory + width * size)};
  for (size_t i = 0; i < width; i++) {
    rollouts[i] = rollout_to_end((State *)(memory + i * size));
    twice[i] = twice[width + i] = &rollouts[i];
    begin_trial(prepared, &rollouts[i], trial_at(portion, (int64_t)i));
  }
  return true;
}

// The front's episode has ended. Its state goes to the back, with its next episode or a new trial.
static bool finish_front_episode(Ring *ring, const PreparedCondition *prepared,
                                 const Portion *portion, const Recorder *recorder, Error *error) {
  Rollout *rollout = ring->rollouts[ring->front];
  State *state = rollout->state;
  assert(state->status != EPISODE_RUNNING);
  if (ring->episode + 1 == prepared->condition.episodes) {
    double reward = ring->earlier_rewards[ring->front];
    ring->earlier_rewards[ring->front] = 0;
    reward += curves_record(recorder, &prepared->points, rollout);
    reward += rollout->reward;
    if (!recorder_add(recorder, trial_at(portion, ring->finished), state, reward, error)) {
      return false;
    }
    if (ring->finished + portion->width < portion->count) {
      begin_trial(prepared, rollout, trial_at(portion, ring->finished + portion->width));
    }
    ring->finished++;
  } else if (ring->finished + ring->front < portion->count) {
    episode_continue(prepared->model, state, ring->spare);
    aim_rollout(prepared, rollout, ring->episode + 1);
  }
  if (++ring->front == portion->width) {
    ring->front = 0;
    ring->episode = (ring->episode + 1) % prepared->condition.episodes;
  }
  return true;
}

// With curves, the trials move in rounds, each to its next point, so that they stay in step and
// keep the lanes full. Returns whether the round is over.
static bool advance_to_points(Ring *ring, const PreparedCondition *prepared, const Portion *portion,
                              double nanoseconds, void *scratch) {
  Rollout **from_front = ring->rollouts + ring->front;
  while (ring->arrived < portion->width && !rollout_is_due(from_front[ring->arrived])) {
    ring->arrived++;
  }
  if (ring->arrived == portion->width) {
    ring->arrived = 0;
    return true;
  }
  engine_advance(prepared->model, from_front + ring->arrived,
                 (size_t)(portion->width - ring->arrived), nanoseconds, scratch);
  return false;
}

static bool advance_portion(Batch *batch, double nanoseconds, Scratch *scratch, Error *error) {
  PreparedCondition *prepared = batch->conditions[batch->current];
  const Portion *portion = &batch->portions[batch->current];
  Ring *ring = &batch->ring;
  void *memory = scratch_borrow(scratch, prepared->model->scratch_size);
  if (!memory) {
    return FAIL_NO_MEMORY(error);
  }
  const Plan *plan = prepared->plan;
  Recorder recorder = {plan,
                       &prepared->condition,
                       prepared->model,
                       &prepared->coordinates,
                       .rows = plan->keeps_rows ? &batch->rows : NULL,
                       .tally = tally_at(plan, batch->tallies.memory, batch->current)};
  if (plan->curves.count) {
    if (!advance_to_points(ring, prepared, portion, nanoseconds, memory)) {
      return true;
    }
    for (int64_t i = 0; i < portion->width; i++) {
      ring->earlier_rewards[i] += curves_record(&recorder, &prepared->points, ring->rollouts[i]);
    }
  } else if (rollout_is_due(ring->rollouts[ring->front])) {
    engine_advance(prepared->model, ring->rollouts + ring->front, (size_t)portion->width,
                   nanoseconds, memory);
  }
  while (ring->finished < portion->count && !rollout_is_due(ring->rollouts[ring->front])) {
    if (!finish_front_episode(ring, prepared, portion, &recorder, error)) {
      return false;
    }
  }
  if (ring->finished == portion->count) {
    prepared_release(prepared);
    ring->rollouts = NULL;
    batch->current++;
  }
  return true;
}

bool batch_advance(Batch *batch, double nanoseconds, Scratch *scratch, Error *error) {
  assert(!batch_is_finished(batch));
  uint64_t deadline = uv_hrtime() + (uint64_t)nanoseconds;
  do {
    if (!batch->ring.rollouts && !begin_portion(batch, error)) {
      return false;
    }
    if (!advance_portion(batch, nanoseconds / 2, scratch, error)) {
      return false;
    }
  } while (!batch_is_finished(batch) && uv_hrtime() < deadline);
  return true;
}
