#include "store/user_rows.h"

#include "store/database.h"

bool column_digest(sqlite3_stmt *row, int column, const Digest **digest, Error *error) {
  bool is_null = sqlite3_column_type(row, column) == SQLITE_NULL;
  *digest = sqlite3_column_blob(row, column);
  return is_null || (*digest && sqlite3_column_bytes(row, column) == sizeof **digest) ||
         FAIL(error, ERROR_STORAGE, "", "a stored token is damaged");
}

typedef struct {
  UserVisitor *visit;
  void *context;
} Visit;

static bool visit_user(sqlite3_stmt *row, void *destination, Error *error) {
  const Visit *visit = destination;
  UserRow user = {sqlite3_column_int64(row, 0), (const char *)sqlite3_column_text(row, 1),
                  sqlite3_column_int(row, 2) != 0, NULL, (const char *)sqlite3_column_text(row, 4)};
  bool removed = sqlite3_column_type(row, 2) == SQLITE_NULL;
  if (!removed && (!user.name || !user.quotas)) {
    return FAIL_NO_MEMORY(error);
  }
  return column_digest(row, 3, &user.digest, error) && visit->visit(visit->context, &user, error);
}

bool store_take_changed_users(Store *store, UserVisitor *visit, void *context, Error *error) {
  return database_query(&store->writer,
                        "SELECT id, name, admin, digest, quotas"
                        " FROM changed_users LEFT JOIN users USING (id)",
                        NULL, visit_user, &(Visit){visit, context}, error) &&
         database_run(&store->writer, "DELETE FROM changed_users", NULL, error);
}

// Ids follow the clock, and so are not given out again even by a store that an older copy has
// replaced. Experiments' folders name their owners by id, and outlast that.
bool store_add_user(Store *store, const UserRow *row, bool *added, Error *error) {
  bool ran = database_run(
      &store->writer,
      "INSERT INTO users (id, name, admin, digest) SELECT max(seq + 1,"
      " CAST((julianday() - julianday('1970-01-01')) * 86400e6 AS INTEGER)), ?, ?, ?"
      " FROM sqlite_sequence WHERE name = 'users' ON CONFLICT DO NOTHING",
      ARGUMENTS(TEXT(row->name), INTEGER(row->admin), BLOB(row->digest, sizeof(Digest))), error);
  *added = sqlite3_changes(store->writer.connection) > 0;
  return ran;
}

bool store_check_users(Store *store, Error *error) {
  int64_t count = 0;
  if (!database_query(&store->writer, "SELECT count(*) FROM users", NULL, read_integers, &count,
                      error)) {
    return false;
  }
  return count <= USERS_MAX ||
         FAIL(error, ERROR_LIMIT, "", "the daemon holds at most %d users", USERS_MAX);
}

// For a statement about one user, who may have been removed since the call began.
static bool check_found(Store *store, Error *error) {
  return sqlite3_changes(store->writer.connection) > 0 ||
         FAIL(error, ERROR_NOT_FOUND, "name", "the user has been removed");
}

bool store_change_user(Store *store, int64_t id, const bool *admin, const char *quotas,
                       Error *error) {
  bool ran = database_run(
      &store->writer,
      "UPDATE users SET admin = iif(?, ?, admin), quotas = json_patch(quotas, ?)"
      " WHERE id = ?",
      ARGUMENTS(INTEGER(admin != NULL), INTEGER(admin && *admin), TEXT(quotas), INTEGER(id)),
      error);
  if (!ran || !check_found(store, error)) {
    return false;
  }
  bool is_made_member = admin && !*admin;
  if (!is_made_member) {
    return true;
  }
  return database_run(&store->writer, "DELETE FROM shares WHERE maker = ? AND owner != maker",
                      ARGUMENTS(INTEGER(id)), error);
}

bool store_check_caller(Store *store, int64_t id, bool admin, const Digest tokens[2],
                        Error *error) {
  int64_t found = id == OWNER;
  if (!database_query(&store->writer,
                      "SELECT 1 FROM users WHERE id = ? AND admin >= ? AND digest IN (?, ?)",
                      ARGUMENTS(INTEGER(id), INTEGER(admin), BLOB(&tokens[0], sizeof *tokens),
                                BLOB(&tokens[1], sizeof *tokens)),
                      read_integers, &found, error)) {
    return false;
  }
  return found || FAIL(error, ERROR_UNAUTHORIZED, "", "the caller's token or role has changed");
}

bool store_set_token(Store *store, int64_t id, const Digest *digest, Error *error) {
  bool ran = database_run(&store->writer, "UPDATE users SET digest = ? WHERE id = ?",
                          ARGUMENTS(BLOB(digest, sizeof *digest), INTEGER(id)), error);
  if (!ran || !check_found(store, error)) {
    return false;
  }
  if (digest) {
    return true;
  }
  // A user who is left with no token loses their links too.
  return database_run(&store->writer,
                      "DELETE FROM shares WHERE owner = ?1 AND digest NOTNULL OR maker = ?1",
                      ARGUMENTS(INTEGER(id)), error);
}

const char *const holding_words[HOLDING_COUNT] = {"maps",       "rules",  "links",
                                                  "links_made", "shared", "shared_with_all"};

bool store_count_holdings(Store *store, int64_t id, int64_t counts[HOLDING_COUNT], Error *error) {
  return database_query(
      &store->reader,
      "SELECT (SELECT count(*) FROM names WHERE owner = ?1 AND kind = 'map'),"
      " (SELECT count(*) FROM names WHERE owner = ?1 AND kind = 'rule'),"
      " count(digest), (SELECT count(*) FROM shares WHERE maker = ?1 AND owner != ?1),"
      " count(DISTINCT kind || thing) FILTER (WHERE digest ISNULL),"
      " count(*) FILTER (WHERE digest ISNULL AND member ISNULL) FROM shares WHERE owner = ?1",
      ARGUMENTS(INTEGER(id)), read_integers, counts, error);
}

// A map or rule whose name the new owner has used already becomes "track (alice)"; or "track (alice
// 2)", and so on, if a name of either's ends so.
#define NEW_OWNERS_NAMES "(SELECT kind, name FROM names WHERE owner = ?2)"
#define FROM_WHOM                                                                                  \
  "(WITH RECURSIVE tries (n, suffix) AS (SELECT 1, ' (' || name || ')' FROM users WHERE id = ?1"   \
  " UNION ALL SELECT n + 1, ' (' || name || ' ' || (n + 1) || ')' FROM tries, users WHERE id = ?1" \
  " AND EXISTS (SELECT 1 FROM names AS used WHERE owner IN (?1, ?2)"                               \
  " AND substr(used.name, -length(suffix)) = suffix))"                                             \
  " SELECT suffix FROM tries ORDER BY n DESC LIMIT 1)"

static bool hand_over(Store *store, int64_t id, int64_t new_owner, Error *error) {
  static const char *const statements[] = {
      // Sharing with oneself means nothing.
      "DELETE FROM shares WHERE owner = ?1 AND member = ?2",
      "UPDATE shares SET thing = thing || " FROM_WHOM
      " WHERE owner = ?1 AND (kind, thing) IN " NEW_OWNERS_NAMES,
      "UPDATE names SET name = name || " FROM_WHOM
      " WHERE owner = ?1 AND (kind, name) IN " NEW_OWNERS_NAMES,
      "UPDATE names SET owner = ?2 WHERE owner = ?1",
      "UPDATE documents SET payer = ?2 WHERE payer = ?1",
      "UPDATE shares SET owner = ?2 WHERE owner = ?1",
      "UPDATE sessions SET owner = ?2 WHERE owner = ?1",
      "UPDATE groups SET owner = ?2 WHERE owner = ?1",
      ("INSERT INTO usage SELECT ?2, sessions, bytes FROM usage WHERE owner = ?1 ON CONFLICT"
       " DO UPDATE SET sessions = sessions + excluded.sessions, bytes = bytes + excluded.bytes"),
  };
  bool ran = true;
  for (size_t i = 0; ran && i < sizeof statements / sizeof *statements; i++) {
    ran = database_run(&store->writer, statements[i], ARGUMENTS(INTEGER(id), INTEGER(new_owner)),
                       error);
  }
  return ran;
}

bool store_remove_user(Store *store, int64_t id, int64_t new_owner, Error *error) {
  static const char *const statements[] = {
      "DELETE FROM names WHERE owner = ?",
      "DELETE FROM groups WHERE owner = ?",
      "DELETE FROM usage WHERE owner = ?",
      "DELETE FROM users WHERE id = ?",
  };
  if (new_owner != NOBODY && !hand_over(store, id, new_owner, error)) {
    return false;
  }
  for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
    if (!database_run(&store->writer, statements[i], ARGUMENTS(INTEGER(id)), error)) {
      return false;
    }
  }
  return true;
}
