#include "experiments/batch.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

struct Stage {
  const Plan *plan;
  size_t index, holders;
  Simd simd;
  uv_mutex_t lock; // over the rest, until there is a model
  Condition condition;
  Csv coordinates;
  Model *model;
};

Stage *stage_create(const Plan *plan, size_t condition, Simd simd) {
  Stage *stage = malloc(sizeof *stage);
  if (stage) {
    *stage = (Stage){.plan = plan, .index = condition, .holders = 1, .simd = simd};
    if (uv_mutex_init(&stage->lock) == 0) {
      return stage;
    }
  }
  free(stage);
  return NULL;
}

Stage *stage_hold(Stage *stage) {
  stage->holders++;
  return stage;
}

void stage_release(Stage *stage) {
  if (stage && --stage->holders == 0) {
    if (stage->model) {
      stage->plan->world->model_destroy(stage->model);
    }
    uv_mutex_destroy(&stage->lock);
    free(stage->coordinates.text);
    free(stage);
  }
}

static bool stage_prepare(Stage *stage, Error *error) {
  uv_mutex_lock(&stage->lock);
  if (!stage->model) {
    plan_condition(stage->plan, stage->index, &stage->condition);
    stage->coordinates.length = 0;
    rows_add_coordinates(&stage->coordinates, stage->plan, &stage->condition);
    stage->model = condition_model(stage->plan, &stage->condition, stage->simd, error);
  }
  bool ready = stage->model && (!stage->coordinates.failed || FAIL_NO_MEMORY(error));
  uv_mutex_unlock(&stage->lock);
  return ready;
}

void batch_assign(Batch *batch, Stage *stage, Portion portion) {
  stage_release(batch->stage);
  *batch = (Batch){portion, stage_hold(stage), .memory = batch->memory, .rows = batch->rows};
  batch->rows.length = 0;
}

void batch_free(Batch *batch) {
  stage_release(batch->stage);
  scratch_free(&batch->memory);
  free(batch->rows.text);
}

static int64_t trial_at(const Batch *batch, int64_t place) {
  return batch->portion.first_trial + place * batch->portion.stride;
}

static void begin_trial(const Batch *batch, State *state, int64_t place) {
  const Stage *stage = batch->stage;
  uint64_t seed = condition_trial_seed(&stage->condition, trial_at(batch, place));
  episode_start(stage->model, state, seed, NULL);
}

// The states and one to spare, then the tally, then the ring of the states' addresses.
static bool lay_out(Batch *batch, Error *error) {
  const Stage *stage = batch->stage;
  size_t width = (size_t)batch->portion.width;
  size_t size = stage->model->layout.size;
  size_t tally = tally_size(stage->plan);
  char *memory =
      scratch_borrow(&batch->memory, (width + 1) * size + tally + 2 * width * sizeof(State *));
  if (!memory) {
    return FAIL_NO_MEMORY(error);
  }
  batch->spare = (State *)(memory + width * size);
  batch->tally = memset(memory + (width + 1) * size, 0, tally);
  batch->ring = (State **)((char *)batch->tally + tally);
  for (size_t i = 0; i < width; i++) {
    batch->ring[i] = batch->ring[width + i] = (State *)(memory + i * size);
    begin_trial(batch, batch->ring[i], (int64_t)i);
  }
  return true;
}

void episode_continue(const Model *model, State *state, State *spare) {
  memcpy(spare, state, model->layout.size);
  episode_start(model, state, episode_next_seed(spare), spare);
}

// The front's episode has ended. Its state goes to the back, with its next episode or a new trial.
static bool turn_ring(Batch *batch, Error *error) {
  const Stage *stage = batch->stage;
  const Portion *portion = &batch->portion;
  State *state = batch->ring[batch->front];
  if (batch->episode + 1 == stage->condition.episodes) {
    Csv *rows = stage->plan->keeps_rows ? &batch->rows : NULL;
    Recorder recorder = {stage->plan, &stage->condition, stage->model, &stage->coordinates,
                         rows,        batch->tally};
    if (!recorder_add(&recorder, trial_at(batch, batch->finished), state, error)) {
      return false;
    }
    if (batch->finished + portion->width < portion->count) {
      begin_trial(batch, state, batch->finished + portion->width);
    }
    batch->finished++;
  } else if (batch->finished + batch->front < portion->count) {
    episode_continue(stage->model, state, batch->spare);
  }
  if (++batch->front == portion->width) {
    batch->front = 0;
    batch->episode = (batch->episode + 1) % stage->condition.episodes;
  }
  return true;
}

bool batch_advance(Batch *batch, double nanoseconds, Scratch *scratch, Error *error) {
  uint64_t now = uv_hrtime();
  uint64_t deadline = now + (uint64_t)nanoseconds;
  if (!batch->ring && !(stage_prepare(batch->stage, error) && lay_out(batch, error))) {
    return false;
  }
  const Model *model = batch->stage->model;
  void *memory = scratch_borrow(scratch, model->scratch_size);
  if (!memory) {
    return FAIL_NO_MEMORY(error);
  }
  size_t width = (size_t)batch->portion.width;
  for (; !batch_is_finished(batch) && now < deadline; now = uv_hrtime()) {
    if (batch->ring[batch->front]->status == EPISODE_RUNNING) {
      episodes_advance(model, batch->ring + batch->front, width, nanoseconds / 2, memory);
    }
    while (!batch_is_finished(batch) && batch->ring[batch->front]->status != EPISODE_RUNNING) {
      if (!turn_ring(batch, error)) {
        return false;
      }
    }
  }
  return true;
}
