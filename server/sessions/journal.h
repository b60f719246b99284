// The part of a session's history that is in memory: for a stored session what is not on disk yet,
// for a temporary one all that there is. Whoever has the session writes it, and the loop takes from
// it meanwhile, so it has a lock.
#pragma once

#include "sessions/simulation.h"
#include "store/session_rows.h"

// A temporary session forgets its oldest ticks beyond this, or two checkpoints if those are more.
enum { JOURNAL_TEMPORARY_BYTES_MAX = 4 << 20 };

// A checkpoint, or else a run of commands.
typedef struct JournalEntry {
  Checkpoint *checkpoint;
  CommandRun run;
  size_t bytes;
  size_t pins; // readers that may want it, and all after it
  struct JournalEntry *prev, *next;
} JournalEntry;

typedef struct {
  uv_mutex_t lock;
  Budget *budget;
  bool temporary;
  bool held; // it cannot be stored before the step under way ends
  size_t held_bytes_max;
  JournalEntry *entries;
  JournalEntry *first; // those before it are forgotten, but pinned
  CommandRun open;     // what follows the entries, and is still added to
  size_t open_capacity;
  size_t room; // in `open`, at least; for the writer alone, who so needs no lock to read it
  Command last_command; // of `open`; good only if it is a step
  size_t bytes;         // from `first` on
  double replay_cost;   // nanoseconds, from the last checkpoint to the end
  Standing standing;
} Journal;

bool journal_start(Journal *journal, Budget *budget, bool temporary, Error *error);
// Leaves it as it started.
void journal_empty(Journal *journal);
void journal_clear(Journal *journal);

// Adds a checkpoint of where the simulation stands, which is how a history begins.
bool journal_checkpoint(Journal *journal, const Simulation *simulation, Error *error);
// Before that, adds a run of another's past, and takes over the checkpoint at its start, if any.
bool journal_inherit(Journal *journal, Checkpoint *checkpoint, const CommandRun *run, Error *error);
// Takes up a stored history.
void journal_resume(Journal *journal, Standing standing, double replay_cost);

// Applies a command and records it; if either cannot be done, neither is.
bool journal_apply(Journal *journal, Simulation *simulation, const Command *command, Effort *effort,
                   double *reward, Applied *applied, Error *error);
// Notes the call that led to the end of the history, until the next command.
void journal_note_call(Journal *journal, uint64_t fingerprint, double reward);

Standing journal_standing(Journal *journal);
// Of a temporary session.
int64_t journal_first_tick(Journal *journal);
// Keeps all that it has now readable, until it is unpinned.
JournalEntry *journal_pin(Journal *journal);
void journal_unpin(Journal *journal, JournalEntry *pin);

// Entries that no longer change, to be stored and then forgotten.
typedef struct {
  const JournalEntry *first;
  size_t count;
} JournalSpan;

bool journal_seal(Journal *journal, JournalSpan *span, Standing *standing, Error *error);
bool journal_store(JournalSpan span, Store *store, int64_t session, Error *error);
void journal_forget(Journal *journal, JournalSpan span);

// As store_find_checkpoint and store_find_commands, but what is not here is left NULL.
bool journal_find_checkpoint(Journal *journal, int64_t after, Moment last, Checkpoint **checkpoint,
                             Error *error);
bool journal_find_commands(Journal *journal, CommandRun *run, Error *error);
