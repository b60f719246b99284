// Steps several sessions at once, so that the engine can run them in lanes. Each ends as it would
// alone, with the same history.
#pragma once

#include "sessions/session.h"

typedef struct {
  Session *session;
  Action action; // it has been checked
  int64_t until; // the session's tick
  double reward; // so far
  int64_t ticks; // in all
  double cost;   // the estimate for all of those ticks, in nanoseconds
} SessionStep;

// A step of `ticks` from where the session stands. The caller fills in its action.
static inline SessionStep session_step_plan(Session *session, int64_t ticks) {
  return (SessionStep){session, .until = session->simulation.at.tick + ticks, .ticks = ticks,
                       .cost = session_cost(session, ticks)};
}

static inline bool session_step_is_due(const SessionStep *step) {
  const Simulation *simulation = &step->session->simulation;
  return simulation->at.tick < step->until && simulation->state->status == EPISODE_RUNNING;
}

// Moves some of the steps on, the earliest first. The first must be due, and the caller has all of
// their sessions.
bool session_steps_advance(SessionStep *steps, size_t count, TimeBudget *time_budget, Error *error);
