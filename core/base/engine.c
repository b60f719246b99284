#include "base/engine.h"

#include <assert.h>

void engine_advance(const Model *model, Rollout *const *rollouts, size_t count, double nanoseconds,
                    void *scratch) {
  assert(rollout_is_due(rollouts[0]));
  if (count > 1 && model->spec.world->advance_all) {
    model->spec.world->advance_all(model, rollouts, count, nanoseconds, scratch);
  } else {
    engine_advance_one(model, rollouts[0], nanoseconds, scratch);
  }
}

double engine_advance_one(const Model *model, Rollout *rollout, double nanoseconds, void *scratch) {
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

void engine_finish(const Model *model, State *const *states, size_t count, void *scratch) {
  enum { AT_ONCE = 1024 };
  Rollout rollouts[AT_ONCE];
  Rollout *queue[AT_ONCE];
  for (size_t done = 0; done < count; done += AT_ONCE) {
    size_t taken = count - done < AT_ONCE ? count - done : AT_ONCE;
    for (size_t i = 0; i < taken; i++) {
      rollouts[i] = rollout_to_end(states[done + i]);
      queue[i] = &rollouts[i];
    }
    for (size_t first = 0; first < taken; first++) {
      while (rollout_is_due(queue[first])) {
        engine_advance(model, queue + first, taken - first, HUGE_VAL, scratch);
      }
    }
  }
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
