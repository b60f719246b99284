#include "experiments/batch.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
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

// How many trials are under way at once.
static size_t width_of(const Batch *batch) {
  int64_t left = batch->portion.count - batch->finished;
  return (size_t)(left < batch->portion.width ? left : batch->portion.width);
}

// The states and one to spare, then the tally, then the states' addresses.
static bool lay_out(Batch *batch, Error *error) {
  size_t count = width_of(batch) + 1;
  size_t size = batch->stage->model->layout.size;
  size = (size + STATE_ALIGNMENT - 1) / STATE_ALIGNMENT * STATE_ALIGNMENT;
  size_t tally = tally_size(batch->stage->plan);
  char *memory = scratch_borrow(&batch->memory, count * (size + sizeof(State *)) + tally);
  if (!memory) {
    return FAIL_NO_MEMORY(error);
  }
  batch->tally = memset(memory + count * size, 0, tally);
  batch->states = (State **)(memory + count * size + tally);
  for (size_t i = 0; i < count; i++) {
    batch->states[i] = (State *)(memory + i * size);
  }
  return true;
}

static int64_t trial_of(const Batch *batch, size_t state) {
  return batch->portion.first_trial + (batch->finished + (int64_t)state) * batch->portion.stride;
}

void episode_continue(const Model *model, State *state, State *spare) {
  memcpy(spare, state, model->layout.size);
  episode_start(model, state, episode_next_seed(spare), spare);
}

static void begin_episodes(Batch *batch) {
  const Stage *stage = batch->stage;
  size_t width = width_of(batch);
  for (size_t i = 0; i < width; i++) {
    if (batch->episode == 0) {
      uint64_t seed = condition_trial_seed(&stage->condition, trial_of(batch, i));
      episode_start(stage->model, batch->states[i], seed, NULL);
    } else {
      episode_continue(stage->model, batch->states[i], batch->states[width]);
    }
  }
  batch->episode++;
}

static bool record_trials(Batch *batch, Error *error) {
  const Stage *stage = batch->stage;
  Csv *rows = stage->plan->keeps_rows ? &batch->rows : NULL;
  Recorder recorder = {stage->plan, &stage->condition, stage->model, &stage->coordinates,
                       rows,        batch->tally};
  size_t width = width_of(batch);
  for (size_t i = 0; i < width; i++) {
    if (!recorder_add(&recorder, trial_of(batch, i), batch->states[i], error)) {
      return false;
    }
  }
  batch->finished += (int64_t)width;
  batch->episode = 0;
  return true;
}

// Returns whether the episodes have ended.
static bool run_episodes(Batch *batch, uint64_t deadline, void *scratch) {
  const Model *model = batch->stage->model;
  if (width_of(batch) > 1) {
    episodes_finish(model, batch->states, width_of(batch), scratch);
    return true;
  }
  State *state = batch->states[0];
  for (uint64_t now = 0; state->status == EPISODE_RUNNING && (now = uv_hrtime()) < deadline;) {
    int64_t ticks = episode_ticks_within(model, state, INT32_MAX, (double)(deadline - now));
    model->spec.world->advance(model, state, 0, ticks ? ticks : 1, scratch, &(Progress){0});
  }
  return state->status != EPISODE_RUNNING;
}

// Unlike the clock, it does not count other programs' turns.
static uint64_t thread_nanoseconds(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

bool batch_advance(Batch *batch, double nanoseconds, Scratch *scratch, Error *error) {
  if (!batch->states && !(stage_prepare(batch->stage, error) && lay_out(batch, error))) {
    return false;
  }
  void *memory = scratch_borrow(scratch, batch->stage->model->scratch_size);
  if (!memory) {
    return FAIL_NO_MEMORY(error);
  }
  uint64_t began = thread_nanoseconds();
  uint64_t deadline = uv_hrtime() + (uint64_t)nanoseconds;
  do {
    if (batch->episode == 0) {
      begin_episodes(batch);
    }
    if (!run_episodes(batch, deadline, memory)) {
      break;
    }
    if (batch->episode < batch->stage->condition.episodes) {
      begin_episodes(batch);
    } else if (!record_trials(batch, error)) {
      return false;
    }
  } while (!batch_is_finished(batch) && uv_hrtime() < deadline);
  batch->nanoseconds += thread_nanoseconds() - began;
  return true;
}
