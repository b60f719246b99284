// Deletes sessions, and as much of their history as no fork reads.
#include "store/database.h"
#include "store/session_rows.h"

// The origin is a tick and a count of changes; both are -1 if the session has no fork.
static bool find_latest_fork(Database *writer, int64_t session, int64_t origin[2], Error *error) {
  origin[0] = origin[1] = -1;
  return database_query(writer,
                        "SELECT origin_tick, origin_changes FROM sessions WHERE parent = ?"
                        " ORDER BY origin_tick DESC, origin_changes DESC LIMIT 1",
                        ARGUMENTS(INTEGER(session)), read_integers, origin, error);
}

// Cuts a deleted session back to its latest fork. With no fork it goes, and `*id` becomes its
// parent if that was deleted too; otherwise 0.
static bool prune(Database *writer, int64_t *id, Error *error) {
  Argument session = INTEGER(*id);
  int64_t fork[2];
  if (!find_latest_fork(writer, *id, fork, error)) {
    return false;
  }
  *id = 0;
  if (fork[0] < 0) {
    return database_query(writer,
                          "SELECT id FROM sessions WHERE deleted"
                          " AND id = (SELECT parent FROM sessions WHERE id = ?)",
                          ARGUMENTS(session), read_integers, id, error) &&
           database_run(writer, "DELETE FROM sessions WHERE id = ?", ARGUMENTS(session), error);
  }
  const Argument *from_fork = ARGUMENTS(session, INTEGER(fork[0]), INTEGER(fork[1]));
  return database_run(writer,
                      "DELETE FROM checkpoints WHERE session = ? AND (tick, changes) >= (?, ?)",
                      from_fork, error) &&
         database_run(writer,
                      "DELETE FROM commands WHERE session = ? AND (tick, changes) >= (?, ?)",
                      from_fork, error);
}

// Deletes the first session with an id from `*first` to `last`, and moves `*first` past it.
static bool delete_next(Database *writer, int64_t *first, int64_t last, Error *error) {
  int64_t id = 0;
  bool deleted = database_query(
      writer,
      "UPDATE sessions SET deleted = 1, running = 0, name = NULL WHERE id ="
      " (SELECT min(id) FROM sessions WHERE id BETWEEN ? AND ? AND NOT deleted) RETURNING id",
      ARGUMENTS(INTEGER(*first), INTEGER(last)), read_integers, &id, error);
  *first = (id ? id : last) + 1;
  while (deleted && id != 0) {
    deleted = prune(writer, &id, error);
  }
  return deleted;
}

// Those that neither are forks nor have any go in one statement, and the rest one by one.
bool store_delete_sessions(Store *store, int64_t first, size_t count, Error *error) {
  int64_t last = first + (int64_t)count - 1;
  if (store->is_full) {
    store->has_unfinished_deletions = true;
    return database_run(&store->writer,
                        "UPDATE sessions SET deleted = 1, running = 0, name = NULL"
                        " WHERE id BETWEEN ? AND ? AND NOT deleted",
                        ARGUMENTS(INTEGER(first), INTEGER(last)), error);
  }
  bool deleted =
      database_run(&store->writer,
                   "DELETE FROM sessions WHERE id BETWEEN ? AND ? AND parent ISNULL AND NOT EXISTS"
                   " (SELECT 1 FROM sessions AS fork WHERE fork.parent = sessions.id)",
                   ARGUMENTS(INTEGER(first), INTEGER(last)), error);
  while (deleted && first <= last) {
    deleted = delete_next(&store->writer, &first, last, error);
  }
  return deleted;
}

// Few enough that one transaction, with the pages that it moves, fits in a part of the reserve.
enum { BYTES_AT_ONCE = 128 << 10, ROW_BYTES = 1024 };

// `*id` becomes 0 if there is none.
static bool find_marked_below(Database *writer, int64_t *id, Error *error) {
  return database_query(writer, "SELECT max(id) FROM sessions WHERE deleted AND id < ?",
                        ARGUMENTS(INTEGER(*id)), read_integers, id, error);
}

#define DELETE_LAST(table, column)                                                                 \
  "DELETE FROM " table " WHERE rowid = (SELECT rowid FROM " table " WHERE session = ?"             \
  " AND (tick, changes) >= (?, ?) ORDER BY tick DESC, changes DESC LIMIT 1)"                       \
  " RETURNING length(" column ")"

// Deletes the last rows of a marked session that no fork reads. If there are none, it prunes the
// session, and `*id` becomes the next marked one below it, or 0. Forks so go before their sources.
static bool free_rows(Database *writer, int64_t *id, int64_t *freed, Error *error) {
  int64_t fork[2];
  int64_t sizes[2] = {-1, -1};
  if (!find_latest_fork(writer, *id, fork, error)) {
    return false;
  }
  const Argument *from_fork = ARGUMENTS(INTEGER(*id), INTEGER(fork[0]), INTEGER(fork[1]));
  if (!database_query(writer, DELETE_LAST("checkpoints", "state"), from_fork, read_integers,
                      &sizes[0], error) ||
      !database_query(writer, DELETE_LAST("commands", "bytes"), from_fork, read_integers, &sizes[1],
                      error)) {
    return false;
  }
  *freed += ROW_BYTES + sizes[0] + sizes[1];
  if (sizes[0] >= 0 || sizes[1] >= 0) {
    return true;
  }
  return prune(writer, &(int64_t){*id}, error) && find_marked_below(writer, id, error);
}

static bool free_some(Store *store, int64_t *id, Error *error) {
  if (!store_begin(store, error)) {
    return false;
  }
  for (int64_t freed = 0; *id != 0 && freed < BYTES_AT_ONCE;) {
    if (!free_rows(&store->writer, id, &freed, error)) {
      store_roll_back(store);
      return false;
    }
  }
  return store_commit(store, error);
}

// What a failure or a crash leaves is marked still, and goes with the next deletion on a full disk.
static void free_marked(Store *store) {
  Error ignored;
  int64_t id = INT64_MAX;
  bool goes_on = find_marked_below(&store->writer, &id, &ignored);
  while (goes_on && id != 0) {
    // A session whose history is damaged must not hold up the others.
    goes_on = free_some(store, &id, &ignored) || find_marked_below(&store->writer, &id, &ignored);
  }
}

void store_finish_deleting(Store *store) {
  if (store->has_unfinished_deletions) {
    store->has_unfinished_deletions = false;
    store_spend_reserve(store);
    free_marked(store);
  }
  if (store->is_full) {
    store_fill_reserve(store);
  }
}
