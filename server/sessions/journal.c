#include "sessions/journal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

// A checkpoint is due when replaying up to it would take this long: at least 4 ms, and longer for
// a large state, so that storing it stays a few percent of the work that it spares.
static double checkpoint_interval(const Simulation *simulation) {
  return fmax(4e6, 200 * (double)simulation->model->layout.size);
}

bool journal_start(Journal *journal, Budget *budget, bool temporary, Error *error) {
  *journal = (Journal){.budget = budget, .temporary = temporary, .held_bytes_max = SIZE_MAX};
  return uv_mutex_init(&journal->lock) == 0 || FAIL_NO_MEMORY(error);
}

static void add(Journal *journal, JournalEntry *entry, size_t bytes) {
  DL_APPEND(journal->entries, entry);
  journal->first = journal->first ? journal->first : entry;
  entry->bytes = sizeof *entry + bytes;
  journal->bytes += entry->bytes;
  budget_charge(journal->budget, entry->bytes);
}

static void free_forgotten(Journal *journal) {
  while (journal->entries && journal->entries != journal->first && journal->entries->pins == 0) {
    JournalEntry *entry = journal->entries;
    DL_DELETE(journal->entries, entry);
    budget_refund(journal->budget, entry->bytes);
    free(entry->checkpoint);
    free(entry);
  }
}

static void forget_first(Journal *journal) {
  journal->bytes -= journal->first->bytes;
  journal->first = journal->first->next;
  free_forgotten(journal);
}

void journal_empty(Journal *journal) {
  while (journal->first) {
    forget_first(journal);
  }
  budget_refund(journal->budget, journal->open_capacity);
  free(journal->open.bytes);
  journal->open = (CommandRun){0};
  journal->open_capacity = journal->room = 0;
}

void journal_clear(Journal *journal) {
  journal_empty(journal);
  uv_mutex_destroy(&journal->lock);
}

static bool add_run(Journal *journal, const CommandRun *run) {
  JournalEntry *entry = malloc(sizeof *entry + run->size);
  if (entry) {
    *entry = (JournalEntry){.run = {run->at, memcpy(entry + 1, run->bytes, run->size), run->size}};
    add(journal, entry, run->size);
  }
  return entry != NULL;
}

// Copies, so that room made for a command that is being applied right now is still there for it.
static bool close_run(Journal *journal) {
  if (journal->open.size > 0 && !add_run(journal, &journal->open)) {
    return false;
  }
  journal->open.size = 0;
  return true;
}

// Takes it over, even if it fails. NULL fails.
static bool add_checkpoint(Journal *journal, Checkpoint *checkpoint) {
  JournalEntry *entry = checkpoint && close_run(journal) ? malloc(sizeof *entry) : NULL;
  if (!entry) {
    free(checkpoint);
    return false;
  }
  *entry = (JournalEntry){checkpoint};
  add(journal, entry, checkpoint->state_size + strlen(checkpoint->spec));
  return true;
}

bool journal_inherit(Journal *journal, Checkpoint *checkpoint, const CommandRun *run,
                     Error *error) {
  return ((!checkpoint || add_checkpoint(journal, checkpoint)) && add_run(journal, run)) ||
         FAIL_NO_MEMORY(error);
}

static void note_standing(Journal *journal, const Simulation *simulation) {
  journal->standing = (Standing){simulation->at, simulation->episode, simulation->state->seed};
  const char *outcome = simulation_outcome(simulation);
  if (outcome) {
    snprintf(journal->standing.outcome, sizeof journal->standing.outcome, "%s", outcome);
  }
}

// Keeps the current and previous episodes, as far as the bound allows, from a checkpoint on.
static void trim(Journal *journal) {
  for (JournalEntry *entry = journal->first->next; entry; entry = entry->next) {
    if (!entry->checkpoint) {
      continue;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the first entry is a checkpoint
    bool recent = journal->first->checkpoint->episode >= journal->standing.episode - 1;
    if (recent && journal->bytes <= JOURNAL_TEMPORARY_BYTES_MAX &&
        !budget_is_tight(journal->budget)) {
      return;
    }
    while (journal->first != entry) {
      forget_first(journal);
    }
  }
}

bool journal_checkpoint(Journal *journal, const Simulation *simulation, Error *error) {
  Checkpoint *checkpoint = simulation_checkpoint(simulation);
  uv_mutex_lock(&journal->lock);
  bool made = add_checkpoint(journal, checkpoint);
  if (made) {
    journal->replay_cost = 0;
    note_standing(journal, simulation);
    if (journal->temporary) {
      trim(journal);
    }
  }
  uv_mutex_unlock(&journal->lock);
  return made || FAIL_NO_MEMORY(error);
}

void journal_resume(Journal *journal, Standing standing, double replay_cost) {
  journal->standing = standing;
  journal->replay_cost = replay_cost;
}

static bool grow(Journal *journal, size_t size) {
  size_t capacity = 2 * journal->open.size + size + 32;
  uint8_t *bytes = realloc(journal->open.bytes, capacity);
  if (bytes) {
    budget_charge(journal->budget, capacity - journal->open_capacity);
    journal->open.bytes = bytes;
    journal->open_capacity = capacity;
  }
  return bytes != NULL;
}

static bool make_room(Journal *journal, size_t size) {
  if (size <= journal->room) {
    return true;
  }
  uv_mutex_lock(&journal->lock);
  bool made = journal->open.size + size <= journal->open_capacity || grow(journal, size);
  journal->room = journal->open_capacity - journal->open.size;
  uv_mutex_unlock(&journal->lock);
  return made;
}

static void append(Journal *journal, const Command *command) {
  CommandRun *open = &journal->open;
  Command *last = &journal->last_command;
  if (open->size == 0) {
    open->at = journal->standing.at;
  } else if (command_absorb(last, command)) {
    command_encode(last, open->bytes + open->size - command_size(last));
    return;
  }
  *last = *command;
  command_encode(command, open->bytes + open->size);
  open->size += command_size(command);
  journal->room = journal->open_capacity - open->size;
}

bool journal_apply(Journal *journal, Simulation *simulation, const Command *command, Effort *effort,
                   double *reward, Applied *applied, Error *error) {
  if (!make_room(journal, command_size(command))) {
    return FAIL_NO_MEMORY(error);
  }
  if (!simulation_apply(simulation, command, effort, reward, applied, error)) {
    return false;
  }
  uv_mutex_lock(&journal->lock);
  append(journal, &applied->command);
  note_standing(journal, simulation);
  size_t bytes = journal->bytes;
  uv_mutex_unlock(&journal->lock);

  journal->replay_cost += applied->cost;
  // Nothing else bounds what a held step gathers, so it may have to make do with one at its end.
  bool goes_without = journal->held && !journal->temporary &&
                      applied->command.ticks < command->ticks &&
                      simulation->state->status == EPISODE_RUNNING &&
                      (bytes >= journal->held_bytes_max || budget_is_tight(journal->budget));
  if ((journal->replay_cost >= checkpoint_interval(simulation) && !goes_without) ||
      (journal->temporary && command->kind == COMMAND_RESET)) {
    Error ignored; // without this checkpoint, replay is only longer
    journal_checkpoint(journal, simulation, &ignored);
  }
  return true;
}

void journal_note_call(Journal *journal, uint64_t fingerprint, double reward) {
  uv_mutex_lock(&journal->lock);
  journal->standing.last_call = fingerprint;
  journal->standing.last_reward = reward;
  uv_mutex_unlock(&journal->lock);
}

Standing journal_standing(Journal *journal) {
  uv_mutex_lock(&journal->lock);
  Standing standing = journal->standing;
  uv_mutex_unlock(&journal->lock);
  return standing;
}

int64_t journal_first_tick(Journal *journal) {
  uv_mutex_lock(&journal->lock);
  int64_t tick = journal->first->checkpoint->at.tick;
  uv_mutex_unlock(&journal->lock);
  return tick;
}

JournalEntry *journal_pin(Journal *journal) {
  uv_mutex_lock(&journal->lock);
  JournalEntry *pin = journal->first;
  pin->pins++;
  uv_mutex_unlock(&journal->lock);
  return pin;
}

void journal_unpin(Journal *journal, JournalEntry *pin) {
  uv_mutex_lock(&journal->lock);
  pin->pins--;
  free_forgotten(journal);
  uv_mutex_unlock(&journal->lock);
}

bool journal_seal(Journal *journal, JournalSpan *span, Standing *standing, Error *error) {
  uv_mutex_lock(&journal->lock);
  bool sealed = close_run(journal);
  const JournalEntry *entry = NULL;
  span->first = journal->entries;
  DL_COUNT(journal->entries, entry, span->count);
  *standing = journal->standing;
  uv_mutex_unlock(&journal->lock);
  return sealed || FAIL_NO_MEMORY(error);
}

bool journal_store(JournalSpan span, Store *store, int64_t session, Error *error) {
  const JournalEntry *entry = NULL;
  for (size_t i = 0; i < span.count; i++) {
    entry = entry ? entry->next : span.first; // the last one's link is not ours to read
    if (entry->checkpoint ? !store_put_checkpoint(store, session, entry->checkpoint, error)
                          : !store_put_commands(store, session, &entry->run, error)) {
      return false;
    }
  }
  return true;
}

void journal_forget(Journal *journal, JournalSpan span) {
  uv_mutex_lock(&journal->lock);
  for (size_t i = 0; i < span.count && journal->first; i++) {
    forget_first(journal);
  }
  uv_mutex_unlock(&journal->lock);
}

bool journal_find_checkpoint(Journal *journal, int64_t after, Moment last, Checkpoint **checkpoint,
                             Error *error) {
  uv_mutex_lock(&journal->lock);
  const Checkpoint *found = NULL;
  for (const JournalEntry *entry = journal->entries; entry; entry = entry->next) {
    const Checkpoint *candidate = entry->checkpoint;
    if (candidate && candidate->at.tick > after && !moment_before(last, candidate->at)) {
      found = candidate;
    }
  }
  *checkpoint = found ? checkpoint_allocate(found->spec, found->state_size) : NULL;
  if (*checkpoint) {
    const char *spec = (*checkpoint)->spec;
    memcpy(*checkpoint, found, sizeof *found + found->state_size);
    (*checkpoint)->spec = spec;
  }
  uv_mutex_unlock(&journal->lock);
  return !found || *checkpoint || FAIL_NO_MEMORY(error);
}

static bool starts_at(const CommandRun *run, Moment at) {
  return run->size > 0 && run->at.tick == at.tick && run->at.changes == at.changes;
}

bool journal_find_commands(Journal *journal, CommandRun *run, Error *error) {
  uv_mutex_lock(&journal->lock);
  const CommandRun *found = starts_at(&journal->open, run->at) ? &journal->open : NULL;
  for (const JournalEntry *entry = journal->entries; entry && !found; entry = entry->next) {
    found = starts_at(&entry->run, run->at) ? &entry->run : NULL;
  }
  run->bytes = found ? malloc(found->size) : NULL;
  if (run->bytes) {
    run->size = found->size;
    memcpy(run->bytes, found->bytes, run->size);
  }
  uv_mutex_unlock(&journal->lock);
  return !found || run->bytes || FAIL_NO_MEMORY(error);
}
