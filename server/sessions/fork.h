// Fills a pending session with a moment of another's past.
#pragma once

#include "sessions/session.h"

// Start with these members, and zeros.
typedef struct {
  Replay replay; // of the source; it may stand at `tick` already
  Session *child;
  int64_t tick;
  const cJSON *request; // its changes are applied at the fork
  bool foreign;         // the source is another user's
  bool changes_map;
  Map *map; // the new one, by the time of fork_continue
} Fork;

// A stored fork of one's own stored session shares its past, so the source must be saved before the
// child is established. Any other fork copies what it can keep, and no longer depends on the
// source.
static inline bool fork_shares_past(const Fork *fork) {
  return fork->replay.history.store && !fork->child->temporary && !fork->foreign &&
         !fork->changes_map;
}

Work fork_continue(Fork *fork, TimeBudget *time_budget, Error *error);
