// Runs whole episodes through the engine, for tests and benchmarks.
#pragma once

#include "base/engine.h"

// Runs each episode to its end, as many at once as the engine can use.
static inline void finish_episodes(const Model *model, State *const *states, size_t count,
                                   void *scratch) {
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
