#include "store/session_rows.h"

#include "store/database.h"

#include <inttypes.h>
#include <stdlib.h>

// In the order of FIXED_ARGUMENTS, CHANGING_ARGUMENTS and read_row.
#define FIXED_COLUMNS                                                                              \
  "id, owner, parent, origin_tick, origin_changes, first_tick, world, controller, map, map_name, " \
  "source, source_tick"
#define CHANGING_COLUMNS                                                                           \
  "name, tick, changes, episode, seed, outcome, last_call, last_reward, running, rate, until, "    \
  "action, action_2, action_3, action_4, paused_by"
#define CHANGING_PLACES "?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, '')"
#define SELECT_ROWS "SELECT " FIXED_COLUMNS ", " CHANGING_COLUMNS " FROM sessions WHERE deleted = 0"

#define FIXED_ARGUMENTS(row)                                                                       \
  INTEGER((row)->id), INTEGER((row)->owner), INTEGER((row)->parent), INTEGER((row)->origin.tick),  \
      INTEGER((row)->origin.changes), INTEGER((row)->first_tick), TEXT((row)->world),              \
      TEXT((row)->controller), TEXT((row)->map_digest), TEXT((row)->map_name),                     \
      INTEGER((row)->source), INTEGER((row)->source_tick)
#define CHANGING_ARGUMENTS(row)                                                                    \
  TEXT((row)->name), INTEGER((row)->head.at.tick), INTEGER((row)->head.at.changes),                \
      INTEGER((row)->head.episode), INTEGER((row)->head.seed), TEXT((row)->head.outcome),          \
      INTEGER((row)->head.last_call), REAL((row)->head.last_reward), INTEGER((row)->pace.running), \
      REAL((row)->pace.rate), INTEGER((row)->pace.until), REAL((row)->pace.action.values[0]),      \
      REAL((row)->pace.action.values[1]), REAL((row)->pace.action.values[2]),                      \
      REAL((row)->pace.action.values[3]), TEXT((row)->pace.paused_by)

_Static_assert(ACTION_MAX == 4, "each value of an action has a column");

void session_row_clear(SessionRow *row) {
  free(row->map_name);
  free(row->name);
  row->map_name = row->name = NULL;
}

bool store_add_session(Store *store, const SessionRow *row, Error *error) {
  return database_run(&store->writer,
                      "INSERT INTO sessions (" FIXED_COLUMNS ", " CHANGING_COLUMNS ")"
                      " VALUES (?, ?, nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, " CHANGING_PLACES
                      ")",
                      ARGUMENTS(FIXED_ARGUMENTS(row), CHANGING_ARGUMENTS(row)), error);
}

bool store_update_session(Store *store, const SessionRow *row, Error *error) {
  return database_run(&store->writer,
                      "UPDATE sessions SET (" CHANGING_COLUMNS ") = (" CHANGING_PLACES ")"
                      " WHERE id = ?",
                      ARGUMENTS(CHANGING_ARGUMENTS(row), INTEGER(row->id)), error);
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
      .source = sqlite3_column_int64(statement, 10),
      .source_tick = sqlite3_column_int64(statement, 11),
      .head.at = {sqlite3_column_int64(statement, 13), sqlite3_column_int64(statement, 14)},
      .head.episode = sqlite3_column_int64(statement, 15),
      .head.seed = sqlite3_column_int64(statement, 16),
      .head.last_call = (uint64_t)sqlite3_column_int64(statement, 18),
      .head.last_reward = sqlite3_column_double(statement, 19),
      .pace.running = sqlite3_column_int(statement, 20) != 0,
      .pace.rate = sqlite3_column_double(statement, 21),
      .pace.until = sqlite3_column_int64(statement, 22),
  };
  for (int i = 0; i < ACTION_MAX; i++) {
    row->pace.action.values[i] = (float)sqlite3_column_double(statement, 23 + i);
  }
  column_word(statement, 27, row->pace.paused_by, sizeof row->pace.paused_by);
  column_word(statement, 6, row->world, sizeof row->world);
  column_word(statement, 7, row->controller, sizeof row->controller);
  column_word(statement, 8, row->map_digest, sizeof row->map_digest);
  column_word(statement, 17, row->head.outcome, sizeof row->head.outcome);
  return column_copy(statement, 9, &row->map_name, error) &&
         column_copy(statement, 12, &row->name, error);
}

bool store_find_session(Store *store, int64_t id, SessionRow *row, Error *error) {
  SessionPage page = {row, 1, 0};
  if (!database_query(&store->reader, SELECT_ROWS " AND id = ?", ARGUMENTS(INTEGER(id)), read_row,
                      &page, error)) {
    return false;
  }
  return page.count == 1 || FAIL(error, ERROR_NOT_FOUND, "session",
                                 "there is no session \"%016" PRIx64 "\"", (uint64_t)id);
}

#define NEWEST " AND id < ?1 ORDER BY id DESC LIMIT ?2"
#define WITH_VIEWER "member = ?3 AND digest ISNULL"
#define WITH_ALL "member ISNULL AND digest ISNULL"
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
  "SELECT * FROM (SELECT id FROM sessions WHERE deleted = 0 AND owner = ?3 AND ?4 IN (0, "         \
  "?3)" NEWEST ")"
#define VISIBLE OWN ALL_SHARED(WITH_VIEWER) ALL_SHARED(WITH_ALL)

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

static bool read_id(sqlite3_stmt *statement, void *destination, Error *error) {
  IdPage *page = destination;
  return read_integers(statement, &page->ids[page->count++], error);
}

#define THINGS(with)                                                                               \
  "SELECT * FROM (SELECT thing FROM shares WHERE " with " AND kind = ?5 AND thing < ?1"            \
  " AND ?4 IN (0, owner) ORDER BY thing DESC LIMIT ?2)"

bool store_list_shared(Store *store, const char *kind, SessionChoice choice, IdPage *page,
                       Error *error) {
  return database_query(&store->reader,
                        THINGS(WITH_VIEWER) " UNION " THINGS(WITH_ALL) " ORDER BY 1 DESC LIMIT ?2",
                        ARGUMENTS(INTEGER(choice.below), INTEGER(page->limit),
                                  INTEGER(choice.viewer), INTEGER(choice.owner), TEXT(kind)),
                        read_id, page, error);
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
