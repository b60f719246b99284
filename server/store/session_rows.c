#include "store/session_rows.h"

#include "store/database.h"

#include <inttypes.h>
#include <stdlib.h>

// In the order of FIXED_ARGUMENTS, CHANGING_ARGUMENTS and read_row.
#define FIXED_COLUMNS                                                                              \
  "id, owner, parent, origin_tick, origin_changes, first_tick, world, controller, map, map_name"
#define CHANGING_COLUMNS                                                                           \
  "name, tick, changes, episode, seed, outcome, last_call, last_reward, running, rate, until, "    \
  "action"
#define CHANGING_PLACES "?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?"
#define SELECT_ROWS "SELECT " FIXED_COLUMNS ", " CHANGING_COLUMNS " FROM sessions WHERE NOT deleted"

#define FIXED_ARGUMENTS(row)                                                                       \
  INTEGER((row)->id), INTEGER((row)->owner), INTEGER((row)->parent), INTEGER((row)->origin.tick),  \
      INTEGER((row)->origin.changes), INTEGER((row)->first_tick), TEXT((row)->world),              \
      TEXT((row)->controller), TEXT((row)->map_digest), TEXT((row)->map_name)
#define CHANGING_ARGUMENTS(row)                                                                    \
  TEXT((row)->name), INTEGER((row)->standing.at.tick), INTEGER((row)->standing.at.changes),        \
      INTEGER((row)->standing.episode), INTEGER((row)->standing.seed),                             \
      TEXT((row)->standing.outcome), INTEGER((row)->standing.last_call),                           \
      REAL((row)->standing.last_reward), INTEGER((row)->pace.running), REAL((row)->pace.rate),     \
      INTEGER((row)->pace.until), REAL((row)->pace.action)

void session_row_clear(SessionRow *row) {
  free(row->map_name);
  free(row->name);
  row->map_name = row->name = NULL;
}

bool store_add_session(Store *store, const SessionRow *row, Error *error) {
  return database_run(&store->writer,
                      "INSERT INTO sessions (" FIXED_COLUMNS ", " CHANGING_COLUMNS ")"
                      " VALUES (?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, " CHANGING_PLACES ")",
                      ARGUMENTS(FIXED_ARGUMENTS(row), CHANGING_ARGUMENTS(row)), error);
}

bool store_update_session(Store *store, const SessionRow *row, Error *error) {
  return database_run(&store->writer,
                      "UPDATE sessions SET (" CHANGING_COLUMNS ") = (" CHANGING_PLACES ")"
                      " WHERE id = ?",
                      ARGUMENTS(CHANGING_ARGUMENTS(row), INTEGER(row->id)), error);
}

// Cuts a deleted session back to its latest fork. With no fork it goes, and `*id` becomes its
// parent if that was deleted too; otherwise 0.
static bool prune(Database *writer, int64_t *id, Error *error) {
  Argument session = INTEGER(*id);
  int64_t fork[2] = {-1, -1};
  *id = 0;
  if (!database_query(writer,
                      "SELECT origin_tick, origin_changes FROM sessions WHERE parent = ?"
                      " ORDER BY origin_tick DESC, origin_changes DESC LIMIT 1",
                      ARGUMENTS(session), read_integers, fork, error)) {
    return false;
  }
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

bool store_delete_session(Store *store, int64_t id, Error *error) {
  bool deleted = database_run(&store->writer,
                              "UPDATE sessions SET deleted = 1, running = 0, name = NULL"
                              " WHERE id = ? AND NOT deleted",
                              ARGUMENTS(INTEGER(id)), error);
  while (deleted && id != 0) {
    deleted = prune(&store->writer, &id, error);
  }
  return deleted;
}

static bool read_row(sqlite3_stmt *statement, void *destination, Error *error) {
  SessionPage *page = destination;
  SessionRow *row = &page->rows[page->count++];
  *row = (SessionRow){
      .id = sqlite3_column_int64(statement, 0),
      .owner = sqlite3_column_int64(statement, 1),
      .parent = sqlite3_column_int64(statement, 2),
      .origin = {sqlite3_column_int64(statement, 3), sqlite3_column_int64(statement, 4)},
      .first_tick = sqlite3_column_int64(statement, 5),
      .standing.at = {sqlite3_column_int64(statement, 11), sqlite3_column_int64(statement, 12)},
      .standing.episode = sqlite3_column_int64(statement, 13),
      .standing.seed = sqlite3_column_int64(statement, 14),
      .standing.last_call = (uint64_t)sqlite3_column_int64(statement, 16),
      .standing.last_reward = sqlite3_column_double(statement, 17),
      .pace.running = sqlite3_column_int(statement, 18) != 0,
      .pace.rate = sqlite3_column_double(statement, 19),
      .pace.until = sqlite3_column_int64(statement, 20),
      .pace.action = (float)sqlite3_column_double(statement, 21),
  };
  column_word(statement, 6, row->world, sizeof row->world);
  column_word(statement, 7, row->controller, sizeof row->controller);
  column_word(statement, 8, row->map_digest, sizeof row->map_digest);
  column_word(statement, 15, row->standing.outcome, sizeof row->standing.outcome);
  return column_copy(statement, 9, &row->map_name, error) &&
         column_copy(statement, 10, &row->name, error);
}

bool store_find_session(Store *store, int64_t id, SessionRow *row, Error *error) {
  SessionPage page = {row, 1, 0};
  return database_query(&store->reader, SELECT_ROWS " AND id = ?", ARGUMENTS(INTEGER(id)), read_row,
                        &page, error) &&
         (page.count == 1 || FAIL(error, ERROR_NOT_FOUND, "session",
                                  "there is no session \"%016" PRIx64 "\"", (uint64_t)id));
}

#define NEWEST " AND id < ?1 ORDER BY id DESC LIMIT ?2"
// Each way to see a session yields no more than a page, newest first, from an index.
#define SHARED(kind, with, members, order)                                                         \
  " UNION ALL SELECT * FROM (SELECT sessions.id FROM shares CROSS JOIN " members " WHERE " with    \
  " AND kind = '" kind "' AND thing < ?1 AND ?4 IN (0, shares.owner) AND NOT deleted"              \
  " AND sessions.id < ?1 ORDER BY " order " LIMIT ?2)"
#define SESSIONS_SHARED(with)                                                                      \
  SHARED("session", with, "sessions ON sessions.id = thing", "thing DESC")
#define GROUPS_SHARED(with)                                                                        \
  SHARED("group", with,                                                                            \
         "groups ON groups.id = thing"                                                             \
         " CROSS JOIN sessions ON sessions.id BETWEEN groups.id + 1 AND groups.id + count",        \
         "thing DESC, sessions.id DESC")
#define ALL_SHARED(with) SESSIONS_SHARED(with) GROUPS_SHARED(with)
#define OWN                                                                                        \
  "SELECT * FROM (SELECT id FROM sessions WHERE NOT deleted AND owner = ?3 AND ?4 IN (0, "         \
  "?3)" NEWEST ")"
#define VISIBLE OWN ALL_SHARED("member = ?3") ALL_SHARED("member ISNULL AND digest ISNULL")

bool store_list_sessions(Store *store, SessionChoice choice, SessionPage *page, Error *error) {
  static const char of_all[] = SELECT_ROWS NEWEST;
  static const char of_owner[] = SELECT_ROWS " AND owner = ?3" NEWEST;
  static const char of_viewer[] = SELECT_ROWS " AND id IN (" VISIBLE ")" NEWEST;
  Argument below = INTEGER(choice.below);
  Argument limit = INTEGER(page->limit);
  if (choice.viewer != NOBODY) {
    return database_query(&store->reader, of_viewer,
                          ARGUMENTS(below, limit, INTEGER(choice.viewer), INTEGER(choice.owner)),
                          read_row, page, error);
  }
  return choice.owner == NOBODY ? database_query(&store->reader, of_all, ARGUMENTS(below, limit),
                                                 read_row, page, error)
                                : database_query(&store->reader, of_owner,
                                                 ARGUMENTS(below, limit, INTEGER(choice.owner)),
                                                 read_row, page, error);
}

bool store_next_running(Store *store, int64_t *id, Error *error) {
  return database_query(
      &store->reader,
      "SELECT min(id) FROM sessions INDEXED BY sessions_running WHERE running AND id > ?",
      ARGUMENTS(INTEGER(*id)), read_integers, id, error);
}

bool store_last_session(Store *store, int64_t *id, Error *error) {
  return database_query(&store->reader, "SELECT max(id) FROM sessions", NULL, read_integers, id,
                        error);
}
