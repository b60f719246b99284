#include "sessions/past.h"

#include "sessions/command.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool history_check_tick(const History *history, const char *field, int64_t tick, Error *error) {
  return (tick >= history->first_tick && tick <= history->end.tick) ||
         FAIL(error, ERROR_INVALID, field,
              "%s is %" PRId64 ", and the session's past runs from tick %" PRId64 " to %" PRId64,
              field, tick, history->first_tick, history->end.tick);
}

bool history_is_incomplete(int64_t tick, Error *error) {
  return FAIL(error, ERROR_STORAGE, "", "the history cannot be replayed at tick %" PRId64, tick);
}

bool history_find_checkpoint(History *history, int64_t after, int64_t tick, Checkpoint **checkpoint,
                             Error *error) {
  Moment last = {tick, history->end.changes};
  if (!chunks_find_checkpoint(&history->recent, after, last, checkpoint, error)) {
    return false;
  }
  if (!*checkpoint && history->store &&
      !store_find_checkpoint(history->store, &history->lineage, after, last, checkpoint, error)) {
    return false;
  }
  if (!*checkpoint && after < 0) {
    return history_is_incomplete(tick, error);
  }
  return true;
}

bool history_find_commands(History *history, CommandRun *run, Moment *until, Error *error) {
  *until = history->end;
  if (!chunks_find_commands(&history->recent, run, error)) {
    return false;
  }
  if (run->bytes) {
    return true;
  }
  if (!history->store) {
    return history_is_incomplete(run->at.tick, error);
  }
  return store_find_commands(history->store, &history->lineage, run, until, error);
}

// Only forks and recordings change the controller, and both take a checkpoint at each such change.
bool history_had_controller(History *history, const Controller *controller, bool *had,
                            Error *error) {
  char member[64];
  snprintf(member, sizeof member, "\"controller\":\"%s\"", controller->name);
  *had = false;
  for (size_t i = 0; !*had && i < history->recent.count; i++) {
    const Checkpoint *checkpoint = history->recent.items[i]->checkpoint;
    *had = checkpoint && strstr(checkpoint->spec, member);
  }
  return *had || !history->store ||
         store_search_specs(history->store, &history->lineage, history->end.changes, member, had,
                            error);
}

static bool copy_commands(History *history, Moment at, Moment until, Chunks *copy, Budget *budget,
                          Error *error) {
  while (moment_before(at, until)) {
    CommandRun run = {at};
    Moment run_until;
    if (!history_find_commands(history, &run, &run_until, error)) {
      return false;
    }
    at = commands_cut(&run, moment_before(run_until, until) ? run_until : until);
    bool added = chunks_add_run(copy, &run, budget);
    free(run.bytes);
    if (run.size == 0) {
      return history_is_incomplete(at.tick, error);
    }
    if (!added) {
      return FAIL_NO_MEMORY(error);
    }
  }
  return true;
}

static bool copy_last_interval(History *history, Moment until, Chunks *copy, Budget *budget,
                               Error *error) {
  Checkpoint *checkpoint = NULL;
  if (!history_find_checkpoint(history, -1, until.tick, &checkpoint, error)) {
    return false;
  }
  Moment at = checkpoint->at;
  if (!moment_before(at, until)) {
    free(checkpoint);
    return true;
  }
  if (!chunks_add_checkpoint(copy, checkpoint, budget)) {
    return FAIL_NO_MEMORY(error);
  }
  return copy_commands(history, at, until, copy, budget, error);
}

bool history_copy(History *history, Moment until, Chunks *copy, Budget *budget, Error *error) {
  if (history->store) {
    return copy_last_interval(history, until, copy, budget, error);
  }
  // The last of these is a run of commands, and the only one that may need cutting.
  size_t count = chunks_rank(&history->recent, until);
  for (size_t i = 0; i + 1 < count; i++) {
    if (!chunks_add(copy, history->recent.items[i], budget)) {
      return FAIL_NO_MEMORY(error);
    }
  }
  return count == 0 || copy_commands(history, chunk_start(history->recent.items[count - 1]), until,
                                     copy, budget, error);
}

void history_close(History *history) {
  chunks_clear(&history->recent);
  lineage_clear(&history->lineage);
  map_release(history->map);
  *history = (History){0};
}
