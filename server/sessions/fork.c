#include "sessions/fork.h"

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
  if (!store_find_keeper(history->store, &history->lineage, child->row.origin, error)) {
    return false;
  }
  child->row.parent = history->lineage.keeper->session;
  return true;
}

Work fork_continue(Fork *fork, TimeBudget *time_budget, Error *error) {
  Work work = replay_reach(&fork->replay, fork->tick, time_budget, error);
  if (work != WORK_DONE) {
    return work;
  }
  Session *child = fork->child;
  simulation_move(&child->simulation, &fork->replay.simulation);
  bool made = (fork_shares_past(fork) ? share_past : copy_past)(fork, error) &&
              journal_checkpoint(&child->journal, &child->simulation, error) &&
              session_change(child, fork->request, false, time_budget, error);
  return made ? WORK_DONE : WORK_FAILED;
}
