#include "sessions/past.h"

#include <inttypes.h>
#include <stdlib.h>

bool history_check_tick(const History *history, const char *field, int64_t tick, Error *error) {
  return (tick >= history->first_tick && tick <= history->end.tick) ||
         FAIL(error, ERROR_INVALID, field,
              "%s is %" PRId64 ", and the session's past runs from tick %" PRId64 " to %" PRId64,
              field, tick, history->first_tick, history->end.tick);
}

bool history_is_incomplete(int64_t tick, Error *error) {
  return FAIL(error, ERROR_STORAGE, "", "the history cannot be replayed at tick %" PRId64, tick);
}

// Memory is asked first, since it gives up a part only once the store has it.
bool history_find_checkpoint(History *history, int64_t after, int64_t tick, Checkpoint **checkpoint,
                             Error *error) {
  Moment last = {tick, history->end.changes};
  return journal_find_checkpoint(history->journal, after, last, checkpoint, error) &&
         (*checkpoint || !history->store ||
          store_find_checkpoint(history->store, &history->lineage, after, last, checkpoint,
                                error)) &&
         (*checkpoint || after >= 0 || history_is_incomplete(tick, error));
}

bool history_find_commands(History *history, CommandRun *run, Moment *until, Error *error) {
  *until = history->end;
  return journal_find_commands(history->journal, run, error) &&
         (run->bytes || (history->store ? store_find_commands(history->store, &history->lineage,
                                                              run, until, error)
                                        : history_is_incomplete(run->at.tick, error)));
}

// Takes over `checkpoint`, and moves `*at` to the run's end.
static bool copy_run(History *history, Checkpoint *checkpoint, Moment *at, Moment until,
                     Journal *copy, Error *error) {
  CommandRun run = {*at};
  Moment run_until;
  bool found = history_find_commands(history, &run, &run_until, error);
  if (found) {
    *at = commands_cut(&run, moment_before(run_until, until) ? run_until : until);
    found = run.size > 0 || history_is_incomplete(at->tick, error);
  }
  if (!found) {
    free(checkpoint);
  }
  bool copied = found && journal_inherit(copy, checkpoint, &run, error);
  free(run.bytes);
  return copied;
}

bool history_copy(History *history, int64_t from, Moment until, Journal *copy, Moment *origin,
                  Error *error) {
  Checkpoint *checkpoint = NULL;
  if (!history_find_checkpoint(history, -1, from, &checkpoint, error)) {
    return false;
  }
  Moment at = *origin = moment_before(checkpoint->at, until) ? checkpoint->at : until;
  while (moment_before(at, until)) {
    if (!copy_run(history, checkpoint, &at, until, copy, error) ||
        !history_find_checkpoint(history, at.tick - 1, at.tick, &checkpoint, error)) {
      return false;
    }
    if (checkpoint && checkpoint->at.changes != at.changes) {
      free(checkpoint); // it is of this tick, but another run begins with it
      checkpoint = NULL;
    }
  }
  free(checkpoint);
  return true;
}

void history_close(History *history) {
  lineage_clear(&history->lineage);
  map_release(history->map);
  if (history->pin) {
    journal_unpin(history->journal, history->pin);
  }
  *history = (History){0};
}
