#include "sessions/fork.h"

// A temporary source's whole past is short enough to copy; of a stored one, the last interval is.
static bool begin_copying(Fork *fork, Error *error) {
  Replay *replay = &fork->replay;
  replay->record = &fork->child->journal;
  if (!replay_seek(replay, replay->history.store ? fork->tick : replay->history.first_tick,
                   error)) {
    return false;
  }
  fork->child->row.origin = replay->simulation.at;
  fork->child->row.first_tick = replay->simulation.at.tick;
  return journal_checkpoint(replay->record, &replay->simulation, error);
}

static bool link_to_source(Fork *fork, Error *error) {
  History *history = &fork->replay.history;
  Session *child = fork->child;
  child->row.origin = child->simulation.at;
  child->row.first_tick = history->first_tick;
  if (!store_find_keeper(history->store, &history->lineage, child->row.origin, error)) {
    return false;
  }
  child->row.parent = history->lineage.keeper->session;
  return journal_checkpoint(&child->journal, &child->simulation, error);
}

Work fork_continue(Fork *fork, Effort *effort, Error *error) {
  Replay *replay = &fork->replay;
  bool shares = fork_shares_past(fork);
  if (!shares && !replay->simulation.state && !begin_copying(fork, error)) {
    return WORK_FAILED;
  }
  Work work = (shares ? replay_reach : replay_run_to)(replay, fork->tick, effort, error);
  if (work != WORK_DONE) {
    return work;
  }
  simulation_move(&fork->child->simulation, &replay->simulation);
  bool made = (!shares || link_to_source(fork, error)) &&
              session_change(fork->child, fork->request, false, effort, error);
  return made ? WORK_DONE : WORK_FAILED;
}
