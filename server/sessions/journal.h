// The part of a session's history that is in memory: for a stored session what is not on disk yet,
// for a temporary one all that there is. Whoever has the session writes it, and the loop takes from
// it meanwhile, so it has a lock.
#pragma once

#include "sessions/chunks.h"
#include "sessions/simulation.h"
#include "store/session_rows.h"

// A temporary session forgets its oldest ticks beyond this, or two checkpoints if those are more.
enum { JOURNAL_TEMPORARY_BYTES_MAX = 4 << 20 };

typedef struct {
  uv_mutex_t lock;
  Budget *budget;
  bool temporary;
  bool held; // it cannot be stored before the step under way ends
  size_t held_bytes_max;
  Chunks chunks;
  CommandRun open; // what follows them, and is still added to
  size_t open_capacity;
  size_t room;          // left in `open`, at least; only the writer uses it, and needs no lock
  Command last_command; // of `open`; good only if it is a step
  double replay_cost;   // nanoseconds, from the last checkpoint to the end
  JournalHead head;
  // Until this episode begins, it lacks ticks that it would have kept if there had been memory.
  int64_t whole_from_episode;
} Journal;

bool journal_start(Journal *journal, Budget *budget, bool temporary, Error *error);
// Leaves it as it started.
void journal_empty(Journal *journal);
void journal_clear(Journal *journal);

// Adds a checkpoint of where the simulation stands, which is how a history begins.
bool journal_checkpoint(Journal *journal, const Simulation *simulation, Error *error);
// Takes up a stored history.
void journal_resume(Journal *journal, JournalHead head, double replay_cost);

// Applies a command and records it; if either cannot be done, neither is.
bool journal_apply(Journal *journal, Simulation *simulation, const Command *command,
                   TimeBudget *time_budget, double *reward, Applied *applied, Error *error);
// What journal_apply does before and after, for a caller that applies the command itself.
bool journal_make_room(Journal *journal, const Command *command, Error *error);
void journal_record(Journal *journal, const Simulation *simulation, const Command *command,
                    const Applied *applied);
// Notes the call that led to the end of the history, until the next command.
void journal_note_call(Journal *journal, uint64_t fingerprint, double reward);

JournalHead journal_head(Journal *journal);
// Of a temporary session.
int64_t journal_first_tick(Journal *journal);
// Whether it has forgotten part of its last two episodes for want of memory.
bool journal_is_cut_short(Journal *journal);
// For a new journal that will copy the past of `source`: it will lack the same ticks.
void journal_inherit_gap(Journal *journal, Journal *source);

// Adds all that it has now to `chunks`. What is made for that counts in `budget`.
bool journal_read(Journal *journal, Chunks *chunks, Budget *budget, Error *error);
// The same for chunks that are to be stored, and then forgotten by their count.
bool journal_seal(Journal *journal, Chunks *chunks, JournalHead *head, Error *error);
void journal_forget(Journal *journal, size_t count);
