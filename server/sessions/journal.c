#include "sessions/journal.h"

#include "scheduler/scheduler.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

// A checkpoint is due when a replay from the last one would take this long. That is at least 4 ms.
// It is longer for a large state, so that checkpoints take only a few percent of the time.
static double checkpoint_interval(const Simulation *simulation) {
  return fmax(4e6, 200 * (double)simulation->model->layout.size);
}

bool journal_start(Journal *journal, Budget *budget, bool temporary, Error *error) {
  *journal = (Journal){.budget = budget, .temporary = temporary, .held_bytes_max = SIZE_MAX};
  return uv_mutex_init(&journal->lock) == 0 || FAIL_NO_MEMORY(error);
}

void journal_empty(Journal *journal) {
  chunks_clear(&journal->chunks);
  budget_refund(journal->budget, journal->open_capacity);
  free(journal->open.bytes);
  journal->open = (CommandRun){0};
  journal->open_capacity = journal->room = 0;
}

void journal_clear(Journal *journal) {
  journal_empty(journal);
  uv_mutex_destroy(&journal->lock);
}

// The open run is copied, not moved, because a worker may be applying a command right now, and
// counts on the room that it has made there.
static bool close_run(Journal *journal) {
  if (!chunks_add_run(&journal->chunks, &journal->open, journal->budget)) {
    return false;
  }
  journal->open.size = 0;
  return true;
}

static void note_journal_head(Journal *journal, const Simulation *simulation) {
  journal->head = (JournalHead){simulation->at, simulation->episode, simulation->state->seed};
  const char *outcome = simulation_outcome(simulation);
  if (outcome) {
    snprintf(journal->head.outcome, sizeof journal->head.outcome, "%s", outcome);
  }
}

// A temporary session keeps its current and previous episodes, up to a bound, from a checkpoint on.
// The last chunk is a checkpoint. This returns how many chunks lie before what is kept.
static size_t count_outdated(const Journal *journal) {
  const Chunks *chunks = &journal->chunks;
  size_t bytes = chunks->bytes;
  size_t first = 0;
  for (; first + 1 < chunks->count; first++) {
    const Checkpoint *checkpoint = chunks->items[first]->checkpoint;
    if (checkpoint && checkpoint->episode >= journal->head.episode - 1 &&
        bytes <= JOURNAL_TEMPORARY_BYTES_MAX) {
      break;
    }
    bytes -= chunks->items[first]->bytes;
  }
  return first;
}

// A user who is short of memory loses all but the last checkpoint, so that their sessions can go
// on.
static void trim(Journal *journal) {
  Chunks *chunks = &journal->chunks;
  chunks_drop_first(chunks, count_outdated(journal));
  if (!budget_is_overused(journal->budget)) {
    return;
  }
  for (size_t i = 0; i + 1 < chunks->count; i++) {
    const Checkpoint *checkpoint = chunks->items[i]->checkpoint;
    if (checkpoint) {
      journal->whole_from_episode = checkpoint->episode + 2;
    }
  }
  chunks_drop_first(chunks, chunks->count - 1);
}

bool journal_checkpoint(Journal *journal, const Simulation *simulation, Error *error) {
  Checkpoint *checkpoint = simulation_checkpoint(simulation);
  uv_mutex_lock(&journal->lock);
  bool made = close_run(journal);
  if (!made) {
    free(checkpoint);
  }
  made = made && chunks_add_checkpoint(&journal->chunks, checkpoint, journal->budget);
  if (made) {
    journal->replay_cost = 0;
    note_journal_head(journal, simulation);
    if (journal->temporary) {
      trim(journal);
    }
  }
  uv_mutex_unlock(&journal->lock);
  return made || FAIL_NO_MEMORY(error);
}

void journal_resume(Journal *journal, JournalHead head, double replay_cost) {
  journal->head = head;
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
    open->at = journal->head.at;
  } else if (command_absorb(last, command)) {
    command_encode(last, open->bytes + open->size - command_size(last));
    return;
  }
  *last = *command;
  command_encode(command, open->bytes + open->size);
  open->size += command_size(command);
  journal->room = journal->open_capacity - open->size;
}

bool journal_make_room(Journal *journal, const Command *command, Error *error) {
  return make_room(journal, command_size(command)) || FAIL_NO_MEMORY(error);
}

void journal_record(Journal *journal, const Simulation *simulation, const Command *command,
                    const Applied *applied) {
  // Only the loop reads a journal that it is not writing, so the loop needs no lock to write.
  bool locks = !on_loop_thread();
  if (locks) {
    uv_mutex_lock(&journal->lock);
  }
  append(journal, &applied->command);
  note_journal_head(journal, simulation);
  size_t bytes = journal->chunks.bytes;
  if (locks) {
    uv_mutex_unlock(&journal->lock);
  }

  journal->replay_cost += applied->cost;
  // A group's long step cannot be stored until it ends, so its checkpoints pile up in memory. When
  // there is no more room for them, it takes only the one at its end.
  bool skips_checkpoint = journal->held && !journal->temporary &&
                          applied->command.ticks < command->ticks &&
                          simulation->state->status == EPISODE_RUNNING &&
                          (bytes >= journal->held_bytes_max || budget_is_overused(journal->budget));
  if ((journal->replay_cost >= checkpoint_interval(simulation) && !skips_checkpoint) ||
      (journal->temporary && command->kind == COMMAND_RESET)) {
    Error ignored; // without this checkpoint, replay is only longer
    journal_checkpoint(journal, simulation, &ignored);
  }
}

bool journal_apply(Journal *journal, Simulation *simulation, const Command *command,
                   TimeBudget *time_budget, double *reward, Applied *applied, Error *error) {
  if (!journal_make_room(journal, command, error) ||
      !simulation_apply(simulation, command, time_budget, reward, applied, error)) {
    return false;
  }
  journal_record(journal, simulation, command, applied);
  return true;
}

void journal_note_call(Journal *journal, uint64_t fingerprint, double reward) {
  uv_mutex_lock(&journal->lock);
  journal->head.last_call = fingerprint;
  journal->head.last_reward = reward;
  uv_mutex_unlock(&journal->lock);
}

JournalHead journal_head(Journal *journal) {
  uv_mutex_lock(&journal->lock);
  JournalHead head = journal->head;
  uv_mutex_unlock(&journal->lock);
  return head;
}

int64_t journal_first_tick(Journal *journal) {
  uv_mutex_lock(&journal->lock);
  int64_t tick = chunk_start(journal->chunks.items[0]).tick;
  uv_mutex_unlock(&journal->lock);
  return tick;
}

bool journal_is_cut_short(Journal *journal) {
  uv_mutex_lock(&journal->lock);
  bool is_cut_short = journal->head.episode < journal->whole_from_episode;
  uv_mutex_unlock(&journal->lock);
  return is_cut_short;
}

void journal_inherit_gap(Journal *journal, Journal *source) {
  uv_mutex_lock(&source->lock);
  journal->whole_from_episode = source->whole_from_episode;
  uv_mutex_unlock(&source->lock);
}

bool journal_read(Journal *journal, Chunks *chunks, Budget *budget, Error *error) {
  assert(on_loop_thread()); // see journal_record
  uv_mutex_lock(&journal->lock);
  bool read =
      chunks_borrow(chunks, &journal->chunks) && chunks_add_run(chunks, &journal->open, budget);
  uv_mutex_unlock(&journal->lock);
  return read || FAIL_NO_MEMORY(error);
}

bool journal_seal(Journal *journal, Chunks *chunks, JournalHead *head, Error *error) {
  assert(on_loop_thread()); // see journal_record
  uv_mutex_lock(&journal->lock);
  bool sealed = close_run(journal) && chunks_borrow(chunks, &journal->chunks);
  *head = journal->head;
  uv_mutex_unlock(&journal->lock);
  return sealed || FAIL_NO_MEMORY(error);
}

void journal_forget(Journal *journal, size_t count) {
  uv_mutex_lock(&journal->lock);
  assert(count <= journal->chunks.count);
  chunks_drop_first(&journal->chunks, count);
  uv_mutex_unlock(&journal->lock);
}
