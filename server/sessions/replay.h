// Reaches any tick of a session's past: the nearest checkpoint before it, and then the commands.
#pragma once

#include "sessions/journal.h"

// A session's history up to `end`. More may be added while it is read.
typedef struct {
  Journal *journal;
  JournalEntry *pin; // keeps a temporary session's past from being forgotten
  Store *store;      // NULL for a temporary session
  Lineage lineage;
  int64_t first_tick;
  Moment end;
  Models *models;
  Map *map;
} History;

// Checks that a tick, given as the parameter `field`, is within the history.
bool history_check_tick(const History *history, const char *field, int64_t tick, Error *error);

typedef struct Replay Replay;

// Start with {history}.
struct Replay {
  History history;
  Journal *record; // optional: gets a copy of all that is replayed
  // Optional: called after each command, or each part of a step.
  void (*applied)(Replay *replay, const Applied *applied, double reward);

  Simulation simulation;
  double cost; // of the commands since the last seek that moved

  CommandRun run;
  size_t offset;
  Moment run_until;
  Command pending; // what is left of the command before `offset`; of no kind if nothing is
};

// Jumps to the last checkpoint at or before `tick`, unless the replay is past it already.
bool replay_seek(Replay *replay, int64_t tick, Error *error);
// Runs forward to `tick`, and through the changes made there.
Work replay_run_to(Replay *replay, int64_t tick, Effort *effort, Error *error);
// Both: the cheapest way to `tick`.
Work replay_reach(Replay *replay, int64_t tick, Effort *effort, Error *error);
// Closes its history too.
void replay_clear(Replay *replay);
