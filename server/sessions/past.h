// A session's past, wherever it lies: the newest part in its journal, and the rest in the store.
#pragma once

#include "sessions/journal.h"

// It runs up to `end`, and more may be added while it is read.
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

// Fails, for a past that lacks something at this tick.
bool history_is_incomplete(int64_t tick, Error *error);

// As store_find_checkpoint and store_find_commands. There must be a checkpoint if `after` is -1.
bool history_find_checkpoint(History *history, int64_t after, int64_t tick, Checkpoint **checkpoint,
                             Error *error);
bool history_find_commands(History *history, CommandRun *run, Moment *until, Error *error);

// Copies into an empty journal what lies between the checkpoint at or before `from`, and `until`.
// `*origin` is where the copy begins.
bool history_copy(History *history, int64_t from, Moment until, Journal *copy, Moment *origin,
                  Error *error);

void history_close(History *history);
