// The engine advances robots of one model, each up to a tick of its own. Sessions, groups,
// experiments and populations all move their robots through it. Where the world can, robots that
// are given together run in vector lanes, or share one drive behind the autopilot. The bits are the
// same however the robots are grouped, and however their time is sliced.
#pragma once

#include "base/world.h"

// What is asked of one robot, and what has come of it.
struct Rollout {
  State *state;
  int64_t until; // the episode's tick at which it stops
  Action action; // for a controller that takes actions
  bool stops_at_events;

  double reward;   // added tick by tick, so it does not depend on the slices
  uint32_t events; // of the last tick that was run; bit i stands for the world's events[i]
};

// A rollout to the end of the episode.
static inline Rollout rollout_to_end(State *state) {
  return (Rollout){state, INT64_MAX};
}

static inline int64_t rollout_ticks_left(const Rollout *rollout) {
  return rollout->until - rollout->state->episode_tick;
}

// Whether it has further to go.
static inline bool rollout_is_due(const Rollout *rollout) {
  return rollout->state->status == EPISODE_RUNNING && rollout_ticks_left(rollout) > 0 &&
         !(rollout->stops_at_events && rollout->events != 0);
}

// Moves some of the rollouts on, the earliest first, for up to about `nanoseconds`. The first must
// be due; the others need not be. Each is left a whole state, so the next call may be given others
// beside them. `scratch` has the model's scratch_size.
void engine_advance(const Model *model, Rollout *const *rollouts, size_t count, double nanoseconds,
                    void *scratch);
// Moves one rollout that is due by a tick at least, and stops at any event. Returns about how many
// nanoseconds those ticks cost.
double engine_advance_one(const Model *model, Rollout *rollout, double nanoseconds, void *scratch);
// The same for a world's `advance_all`, which is given one stage of any schedule.
double engine_advance_alone(const Model *model, Rollout *rollout, double nanoseconds,
                            void *scratch);
// The world's `cost`, for a model that may have a schedule.
double engine_cost(const Model *model, const State *state, int64_t ticks);
// Runs each episode to its end.
void engine_finish(const Model *model, State *const *states, size_t count, void *scratch);

// The most of `ticks` that fit in `nanoseconds`, which may be none.
int64_t engine_ticks_within(const Model *model, const State *state, int64_t ticks,
                            double nanoseconds);
