#include "store/share_rows.h"

#include "store/database.h"

#include <inttypes.h>
#include <string.h>

const char *const thing_words[THING_KINDS] = {"session", "group", "experiment", "map", "rule"};

#define THING_ARGUMENTS(thing)                                                                     \
  INTEGER((thing)->owner), TEXT(thing_words[(thing)->kind]),                                       \
      (thing)->name ? TEXT((thing)->name) : INTEGER((thing)->id)
#define OF_THING " WHERE owner = ? AND kind = ? AND thing = ?"

typedef struct {
  ShareVisitor *visit;
  void *context;
} Visit;

static bool visit_share(sqlite3_stmt *row, void *destination, Error *error) {
  const Visit *visit = destination;
  const char *word = (const char *)sqlite3_column_text(row, 2);
  ShareRow share = {sqlite3_column_int64(row, 0),
                    {.owner = sqlite3_column_int64(row, 1)},
                    sqlite3_column_int64(row, 4),
                    .maker = sqlite3_column_int64(row, 6),
                    .created = sqlite3_column_int64(row, 7)};
  while (word && share.thing.kind < THING_RULE &&
         strcmp(word, thing_words[share.thing.kind]) != 0) {
    share.thing.kind++;
  }
  if (!kind_is_named(share.thing.kind)) {
    share.thing.id = sqlite3_column_int64(row, 3);
  } else {
    share.thing.name = (const char *)sqlite3_column_text(row, 3);
  }
  if (share.thing.owner != NOBODY && !(word && (share.thing.id || share.thing.name))) {
    return FAIL_NO_MEMORY(error);
  }
  return column_digest(row, 5, &share.digest, error) && visit->visit(visit->context, &share, error);
}

bool store_take_changed_shares(Store *store, ShareVisitor *visit, void *context, Error *error) {
  return database_query(
             &store->writer,
             "SELECT id, owner, kind, thing, member, digest, ifnull(maker, owner), created"
             " FROM changed_shares LEFT JOIN shares USING (id) ORDER BY id",
             NULL, visit_share, &(Visit){visit, context}, error) &&
         database_run(&store->writer, "DELETE FROM changed_shares", NULL, error);
}

bool store_add_share(Store *store, ShareRow *row, Error *error) {
  return database_query(
      &store->writer,
      "INSERT INTO shares (owner, kind, thing, digest, maker, created)"
      " VALUES (?, ?, ?, ?, nullif(nullif(?, 0), ?1), strftime('%s')) RETURNING id",
      ARGUMENTS(THING_ARGUMENTS(&row->thing), BLOB(row->digest, sizeof(Digest)),
                INTEGER(row->maker)),
      read_integers, &row->id, error);
}

bool store_check_shares(Store *store, int64_t owner, Error *error) {
  int64_t count = 0;
  if (!database_query(&store->writer, "SELECT count(*) FROM shares WHERE owner = ?",
                      ARGUMENTS(INTEGER(owner)), read_integers, &count, error)) {
    return false;
  }
  if (count <= SHARES_MAX) {
    return true;
  }
  return FAIL(error, ERROR_LIMIT, "",
              "a user may have %d shares and links; sharing with all counts as one", SHARES_MAX);
}

bool store_change_members(Store *store, const Thing *thing, MembersChange change,
                          const char *members, Error *error) {
  static const char remove_listed[] =
      "DELETE FROM shares" OF_THING " AND member IN (SELECT value FROM json_each(?))";
  static const char remove_others[] = "DELETE FROM shares" OF_THING " AND member NOTNULL"
                                      " AND member NOT IN (SELECT value FROM json_each(?))";
  static const char add_listed[] = "INSERT OR IGNORE INTO shares (owner, kind, thing, member)"
                                   " SELECT ?1, ?2, ?3, value FROM json_each(?4) WHERE value != ?1";
  const Argument *arguments = ARGUMENTS(THING_ARGUMENTS(thing), TEXT(members));
  if (change == MEMBERS_SET && !database_run(&store->writer, remove_others, arguments, error)) {
    return false;
  }
  return database_run(&store->writer, change == MEMBERS_REMOVE ? remove_listed : add_listed,
                      arguments, error);
}

bool store_unshare_with_all(Store *store, const Thing *thing, Error *error) {
  return database_run(&store->writer,
                      "DELETE FROM shares" OF_THING " AND member ISNULL AND digest ISNULL",
                      ARGUMENTS(THING_ARGUMENTS(thing)), error);
}

bool store_remove_shares(Store *store, const Thing *thing, Error *error) {
  return database_run(&store->writer, "DELETE FROM shares" OF_THING,
                      ARGUMENTS(THING_ARGUMENTS(thing)), error);
}

bool store_remove_link(Store *store, const Thing *thing, int64_t link, Error *error) {
  if (!database_run(&store->writer, "DELETE FROM shares" OF_THING " AND id = ? AND digest NOTNULL",
                    ARGUMENTS(THING_ARGUMENTS(thing), INTEGER(link)), error)) {
    return false;
  }
  if (sqlite3_changes(store->writer.connection) > 0) {
    return true;
  }
  return FAIL(error, ERROR_NOT_FOUND, "link", "this %s has no such link", thing_words[thing->kind]);
}

bool store_remove_stale_shares(Store *store, Error *error) {
  return database_run(&store->writer,
                      "DELETE FROM shares WHERE CASE kind"
                      " WHEN 'session' THEN NOT EXISTS"
                      " (SELECT 1 FROM sessions WHERE id = thing AND NOT deleted)"
                      " WHEN 'group' THEN thing NOT IN (SELECT id FROM groups) END",
                      NULL, error);
}
