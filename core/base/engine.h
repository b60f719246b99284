// The engine advances robots of one model, each up to a tick of its own. Sessions, groups,
// experiments and populations all move their robots through it. Where the world can, robots that
// are given together run in vector lanes, or share one drive behind the autopilot. The bits are the
// same however the robots are grouped, and however their time is sliced.
#pragma once

#include "base/world.h"

// How far one robot is to go, and the reward and events that it has had on the way.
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

// Advances some of the rollouts, starting from the front of the list, for up to about
// `nanoseconds`. The first must be due; the others need not be. On return every state is complete
// and up to date, so the next call may group them differently. `scratch` has the model's
// scratch_size.
void engine_advance(const Model *model, Rollout *const *rollouts, size_t count, double nanoseconds,
                    void *scratch);
// Advances one rollout, which must be due, by at least one tick, and stops at any event. It follows
// the model's schedule. Returns about how many nanoseconds those ticks cost.
double engine_advance_one(const Model *model, Rollout *rollout, double nanoseconds, void *scratch);
// The same without the schedule. It is for a world's `advance_all`, whose model is that of one
// stage, and whose rollouts stop at that stage's end.
double engine_advance_in_stage(const Model *model, Rollout *rollout, double nanoseconds,
                               void *scratch);
// The world's `cost`, for a model that may have a schedule.
double engine_cost(const Model *model, const State *state, int64_t ticks);

// The most of `ticks` that fit in `nanoseconds`, which may be none.
int64_t engine_ticks_within(const Model *model, const State *state, int64_t ticks,
                            double nanoseconds);
