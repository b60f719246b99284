// Reaches any tick of a session's past: the nearest checkpoint before it, and then the commands.
#pragma once

#include "sessions/past.h"
#include "sessions/simulation.h"

typedef struct Replay Replay;

// Start with {history}.
struct Replay {
  History history;
  // Optional: called after each command, or each part of a step.
  void (*applied)(Replay *replay, const Applied *applied, double reward);

  Simulation simulation;
  double cost; // of the commands since the last seek that moved

  CommandRun run;
  size_t offset;
  Moment run_until;
  Command pending; // what is left of the command before `offset`; of no kind if nothing is
};

// Runs forward to `tick`, and through the changes made there.
Work replay_run_to(Replay *replay, int64_t tick, TimeBudget *time_budget, Error *error);
// The same from the last checkpoint before `tick`, if that is cheaper.
Work replay_reach(Replay *replay, int64_t tick, TimeBudget *time_budget, Error *error);
// Closes its history too.
void replay_clear(Replay *replay);
