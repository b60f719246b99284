// A session's past, wherever it lies: the newest part in its journal, and the rest in the store.
#pragma once

#include "sessions/chunks.h"
#include "sessions/models.h"

// It runs up to `end`, whatever the session does while it is read.
typedef struct {
  Chunks recent; // what the journal had
  Store *store;  // NULL for a temporary session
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

// Sets `*had` if the session had this controller before a change replaced it.
bool history_had_controller(History *history, const Controller *controller, bool *had,
                            Error *error);

// Gives `copy` what leads up to `until`: all of a temporary session's past, and of a stored one's
// the part from the last checkpoint on.
bool history_copy(History *history, Moment until, Chunks *copy, Budget *budget, Error *error);

void history_close(History *history);
