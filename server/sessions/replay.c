#include "sessions/replay.h"

#include <stdlib.h>

// Over a shorter gap, looking for a checkpoint costs more than it could spare.
enum { SEEK_WORTH_TICKS = 256 };
static const double lookup_cost = 10000, restore_cost = 100000; // nanoseconds

static void drop_run(Replay *replay) {
  free(replay->run.bytes);
  replay->run = (CommandRun){0};
  replay->offset = 0;
  replay->pending = (Command){0};
}

// Jumps to the last checkpoint at or before `tick`, unless the replay is past it already.
static bool seek(Replay *replay, int64_t tick, Error *error) {
  History *history = &replay->history;
  int64_t after = replay->simulation.state ? replay->simulation.at.tick : -1;
  Checkpoint *checkpoint = NULL;
  if (!history_find_checkpoint(history, after, tick, &checkpoint, error)) {
    return false;
  }
  if (!checkpoint) {
    return true;
  }
  drop_run(replay);
  replay->cost = 0;
  bool restored =
      simulation_restore(&replay->simulation, history->models, history->map, checkpoint, error);
  free(checkpoint);
  return restored;
}

static bool fetch_run(Replay *replay, Error *error) {
  drop_run(replay);
  replay->run.at = replay->simulation.at;
  return history_find_commands(&replay->history, &replay->run, &replay->run_until, error);
}

static bool find_pending(Replay *replay, TimeBudget *time_budget, Error *error) {
  bool run_is_over = !moment_before(replay->simulation.at, replay->run_until) ||
                     (!replay->pending.kind && replay->offset == replay->run.size);
  if (run_is_over) {
    time_budget->left -= lookup_cost;
    if (!fetch_run(replay, error)) {
      return false;
    }
  }
  if (replay->pending.kind) {
    return true;
  }
  size_t size = command_decode(&replay->pending, replay->run.bytes + replay->offset,
                               replay->run.size - replay->offset);
  replay->offset += size;
  return size > 0 || history_is_incomplete(replay->simulation.at.tick, error);
}

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static bool apply_pending(Replay *replay, int64_t tick, TimeBudget *time_budget, Error *error) {
  Simulation *simulation = &replay->simulation;
  Command part = replay->pending;
  part.ticks = least(part.ticks, least(tick, replay->run_until.tick) - simulation->at.tick);
  double reward = 0;
  Applied applied;
  if (!simulation_apply(simulation, &part, time_budget, &reward, &applied, error)) {
    return false;
  }
  replay->cost += applied.cost;
  replay->pending.ticks -= applied.command.ticks;
  if (replay->pending.ticks == 0) {
    replay->pending.kind = 0;
  }
  if (replay->applied) {
    replay->applied(replay, &applied, reward);
  }
  return true;
}

Work replay_run_to(Replay *replay, int64_t tick, TimeBudget *time_budget, Error *error) {
  while (moment_before(replay->simulation.at, replay->history.end)) {
    if (!find_pending(replay, time_budget, error)) {
      return WORK_FAILED;
    }
    if (replay->simulation.at.tick >= tick && replay->pending.kind != COMMAND_CHANGE) {
      break;
    }
    if (time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
    if (!apply_pending(replay, tick, time_budget, error)) {
      return WORK_FAILED;
    }
  }
  return WORK_DONE;
}

Work replay_reach(Replay *replay, int64_t tick, TimeBudget *time_budget, Error *error) {
  const State *before = replay->simulation.state;
  if (!before || tick - replay->simulation.at.tick > SEEK_WORTH_TICKS) {
    if (!seek(replay, tick, error)) {
      return WORK_FAILED;
    }
    time_budget->left -= replay->simulation.state == before ? lookup_cost : restore_cost;
  }
  return replay_run_to(replay, tick, time_budget, error);
}

void replay_clear(Replay *replay) {
  drop_run(replay);
  simulation_clear(&replay->simulation);
  history_close(&replay->history);
}
