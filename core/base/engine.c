#include "base/engine.h"

#include "base/stages.h"

#include <assert.h>

enum { ROLLOUTS_AT_ONCE = 1024 };

// Chooses the earliest stage that has enough rollouts to fill the lanes, so that they catch up with
// the rest. If no stage has so many, it chooses the one that has most.
static size_t choose_stage(const Model *model, Rollout *const *rollouts, size_t count) {
  const Stages *stages = model->stages;
  size_t waiting[SCHEDULE_ENTRIES_MAX + 1] = {0};
  for (size_t i = 0; i < count; i++) {
    if (rollout_is_due(rollouts[i])) {
      waiting[stage_at(stages, rollouts[i]->state->episode_tick)]++;
    }
  }
  size_t busiest = stage_at(stages, rollouts[0]->state->episode_tick);
  for (size_t stage = 0; stage < stages->count; stage++) {
    if (waiting[stage] >= AGENT_LANES) {
      return stage;
    }
    if (waiting[stage] > waiting[busiest]) {
      busiest = stage;
    }
  }
  return busiest;
}

// Advances the rollouts that are in one stage, no further than its end.
static void advance_scheduled(const Model *model, Rollout *const *rollouts, size_t count,
                              double nanoseconds, void *scratch) {
  const World *world = model->spec.world;
  const Stages *stages = model->stages;
  count = count < model->best_together ? count : model->best_together;
  assert(count <= ROLLOUTS_AT_ONCE);
  size_t stage = choose_stage(model, rollouts, count);
  int64_t end = stage_end(stages, stage);

  Rollout *chosen[ROLLOUTS_AT_ONCE];
  int64_t untils[ROLLOUTS_AT_ONCE];
  size_t taken = 0;
  for (size_t i = 0; i < count; i++) {
    Rollout *rollout = rollouts[i];
    if (rollout_is_due(rollout) && stage_at(stages, rollout->state->episode_tick) == stage) {
      untils[taken] = rollout->until;
      chosen[taken++] = rollout;
      rollout->until = rollout->until < end ? rollout->until : end;
    }
  }
  assert(taken > 0); // the first rollout is due, so choose_stage found one
  if (taken == 0) {
    __builtin_unreachable(); // without assertions, gcc would warn that `chosen` may not be set
  }
  world->advance_all(stages->items[stage].model, chosen, taken, nanoseconds, scratch);
  for (size_t i = 0; i < taken; i++) {
    chosen[i]->until = untils[i];
    if (chosen[i]->state->episode_tick == end) {
      chosen[i]->events |= stages_arrive(stages, chosen[i]->state);
    }
  }
}

void engine_advance(const Model *model, Rollout *const *rollouts, size_t count, double nanoseconds,
                    void *scratch) {
  assert(rollout_is_due(rollouts[0]));
  if (count == 1 || !model->spec.world->advance_all) {
    engine_advance_one(model, rollouts[0], nanoseconds, scratch);
  } else if (model->stages) {
    advance_scheduled(model, rollouts, count, nanoseconds, scratch);
  } else {
    model->spec.world->advance_all(model, rollouts, count, nanoseconds, scratch);
  }
}

double engine_advance_in_stage(const Model *model, Rollout *rollout, double nanoseconds,
                               void *scratch) {
  assert(rollout_is_due(rollout));
  const World *world = model->spec.world;
  int64_t ticks = rollout_ticks_left(rollout) < INT32_MAX ? rollout_ticks_left(rollout) : INT32_MAX;
  double cost = world->cost(model, rollout->state, ticks);
  if (ticks > 1 && cost > nanoseconds) {
    ticks = engine_ticks_within(model, rollout->state, ticks, nanoseconds);
    ticks = ticks > 1 ? ticks : 1;
    cost = world->cost(model, rollout->state, ticks);
  }
  Progress progress = {.reward = rollout->reward};
  world->advance(model, rollout->state, &rollout->action, ticks, scratch, &progress);
  rollout->reward = progress.reward;
  rollout->events = progress.events;
  return progress.ticks == ticks ? cost : cost * (double)progress.ticks / (double)ticks;
}

double engine_advance_one(const Model *model, Rollout *rollout, double nanoseconds, void *scratch) {
  const Stages *stages = model->stages;
  if (!stages) {
    return engine_advance_in_stage(model, rollout, nanoseconds, scratch);
  }
  size_t stage = stage_at(stages, rollout->state->episode_tick);
  int64_t end = stage_end(stages, stage);
  int64_t until = rollout->until;
  rollout->until = until < end ? until : end;
  double cost = engine_advance_in_stage(stages->items[stage].model, rollout, nanoseconds, scratch);
  rollout->until = until;
  if (rollout->state->episode_tick == end) {
    rollout->events |= stages_arrive(stages, rollout->state);
  }
  return cost;
}

double engine_cost(const Model *model, const State *state, int64_t ticks) {
  const World *world = model->spec.world;
  const Stages *stages = model->stages;
  if (!stages) {
    return world->cost(model, state, ticks);
  }
  // Every tick is charged at the rate of the most expensive stage that these ticks reach.
  double most = 0;
  for (size_t stage = stage_at(stages, state->episode_tick);
       stage < stages->count && stages->items[stage].from - state->episode_tick < ticks; stage++) {
    most = fmax(most, world->cost(stages->items[stage].model, state, ticks));
  }
  return most;
}

int64_t engine_ticks_within(const Model *model, const State *state, int64_t ticks,
                            double nanoseconds) {
  const World *world = model->spec.world;
  if (world->cost(model, state, ticks) <= nanoseconds) {
    return ticks;
  }
  int64_t fitting = 0;
  int64_t too_many = ticks;
  while (too_many - fitting > 1) {
    int64_t middle = fitting + (too_many - fitting) / 2;
    if (world->cost(model, state, middle) <= nanoseconds) {
      fitting = middle;
    } else {
      too_many = middle;
    }
  }
  return fitting;
}
