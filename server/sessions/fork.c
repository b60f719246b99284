#include "sessions/fork.h"

#include "sessions/change.h"

#include <stdlib.h>

static bool copy_past(Fork *fork, Error *error) {
  Session *child = fork->child;
  Chunks *chunks = &child->journal.chunks;
  bool copied = history_copy(&fork->replay.history, child->simulation.at, chunks,
                             child->journal.budget, error);
  child->row.origin = chunks->count > 0 ? chunk_start(chunks->items[0]) : child->simulation.at;
  child->row.first_tick = child->row.origin.tick;
  return copied;
}

static bool share_past(Fork *fork, Error *error) {
  History *history = &fork->replay.history;
  Session *child = fork->child;
  child->row.origin = child->simulation.at;
  child->row.first_tick = history->first_tick;
  if (!store_find_segment(history->store, &history->lineage, child->row.origin, error)) {
    return false;
  }
  child->row.parent = history->lineage.segment->session;
  return true;
}

// A session's whole history is on one map, so this fork's begins here.
static bool begin_on_new_map(Fork *fork, Error *error) {
  const Simulation *source = &fork->replay.simulation;
  Session *child = fork->child;
  char *text = NULL;
  bool changed = change_resolve(source, fork->map, fork->request, false, &text, error) &&
                 change_apply(&child->simulation, source, fork->map, text, error);
  free(text);
  if (!changed) {
    return false;
  }
  child->simulation.at = child->row.origin = source->at;
  child->simulation.episode = source->episode;
  child->row.first_tick = source->at.tick;
  return journal_checkpoint(&child->journal, &child->simulation, error);
}

Work fork_continue(Fork *fork, TimeBudget *time_budget, Error *error) {
  Work work = replay_reach(&fork->replay, fork->tick, time_budget, error);
  if (work != WORK_DONE) {
    return work;
  }
  if (fork->changes_map) {
    return begin_on_new_map(fork, error) ? WORK_DONE : WORK_FAILED;
  }
  Session *child = fork->child;
  simulation_move(&child->simulation, &fork->replay.simulation);
  bool has_past = fork_shares_past(fork) ? share_past(fork, error) : copy_past(fork, error);
  if (!has_past) {
    return WORK_FAILED;
  }
  bool made = journal_checkpoint(&child->journal, &child->simulation, error) &&
              session_change(child, fork->request, false, time_budget, error);
  return made ? WORK_DONE : WORK_FAILED;
}
