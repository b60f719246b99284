#include "store/map_rows.h"

#include "store/database.h"

#include <stdio.h>

// It looks first, since INSERT OR IGNORE would copy the whole text before finding it there.
bool store_put_map(Store *store, int64_t payer, const char *digest, const char *world,
                   const char *json, Error *error) {
  int64_t found = 0;
  return database_query(&store->writer, "SELECT 1 FROM maps WHERE digest = ?",
                        ARGUMENTS(TEXT(digest)), read_integers, &found, error) &&
         (found ||
          database_run(&store->writer, "INSERT INTO maps VALUES (?, ?, ?, ?)",
                       ARGUMENTS(TEXT(digest), INTEGER(payer), TEXT(world), TEXT(json)), error));
}

bool store_name_map(Store *store, int64_t owner, const char *name, const char *digest,
                    Error *error) {
  int64_t counts[2] = {0};
  if (!database_query(&store->writer,
                      "SELECT count(*), sum(name = ?) FROM map_names WHERE owner = ?",
                      ARGUMENTS(TEXT(name), INTEGER(owner)), read_integers, counts, error)) {
    return false;
  }
  if (counts[1] > 0) {
    return FAIL(error, ERROR_CONFLICT, "name",
                "there is a map \"%s\" already; pass replace to overwrite it", name);
  }
  if (counts[0] >= STORE_MAP_NAMES_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "a user may store %d maps; delete one first",
                STORE_MAP_NAMES_MAX);
  }
  return database_run(&store->writer, "INSERT INTO map_names VALUES (?, ?, ?)",
                      ARGUMENTS(INTEGER(owner), TEXT(name), TEXT(digest)), error);
}

bool store_unname_map(Store *store, int64_t owner, const char *name, bool *existed, Error *error) {
  bool ran = database_run(&store->writer, "DELETE FROM map_names WHERE owner = ? AND name = ?",
                          ARGUMENTS(INTEGER(owner), TEXT(name)), error);
  *existed = sqlite3_changes(store->writer.connection) > 0;
  return ran;
}

static bool read_entry(sqlite3_stmt *row, void *destination, Error *error) {
  MapEntry *entry = destination;
  const unsigned char *digest = sqlite3_column_text(row, 0);
  const unsigned char *world = sqlite3_column_text(row, 1);
  if (!digest || !world) {
    return FAIL_NO_MEMORY(error);
  }
  snprintf(entry->digest, sizeof entry->digest, "%s", digest);
  snprintf(entry->world, sizeof entry->world, "%s", world);
  return true;
}

bool store_find_map_entry(Store *store, int64_t owner, const char *name, MapEntry *entry,
                          Error *error) {
  *entry = (MapEntry){0};
  return database_query(
      &store->reader,
      "SELECT digest, world FROM map_names JOIN maps ON map = digest WHERE owner = ? AND name = ?",
      ARGUMENTS(INTEGER(owner), TEXT(name)), read_entry, entry, error);
}

bool store_find_map(Store *store, const char *digest, char **json, Error *error) {
  *json = NULL;
  return database_query(&store->reader, "SELECT json FROM maps WHERE digest = ?",
                        ARGUMENTS(TEXT(digest)), read_text, json, error);
}

bool store_find_named_map(Store *store, int64_t owner, const char *name, char **json,
                          Error *error) {
  *json = NULL;
  return database_query(
      &store->reader,
      "SELECT json FROM map_names JOIN maps ON map = digest WHERE owner = ? AND name = ?",
      ARGUMENTS(INTEGER(owner), TEXT(name)), read_text, json, error);
}

static bool visit_map(sqlite3_stmt *row, void *destination, Error *error) {
  const MapVisitor *visitor = destination;
  const char *name = (const char *)sqlite3_column_text(row, 0);
  const char *world = (const char *)sqlite3_column_text(row, 1);
  if (!name || !world) {
    return FAIL_NO_MEMORY(error);
  }
  visitor->visit(visitor->context, sqlite3_column_int64(row, 2), name, world);
  return true;
}

#define SELECT_MAPS "SELECT name, world, owner FROM map_names JOIN maps ON map = digest"

bool store_list_maps(Store *store, int64_t owner, MapVisitor visitor, Error *error) {
  return database_query(&store->reader,
                        SELECT_MAPS " WHERE owner BETWEEN ? AND ? ORDER BY owner, name",
                        ARGUMENTS(INTEGER(owner), INTEGER(owner == NOBODY ? INT64_MAX : owner)),
                        visit_map, &visitor, error);
}

bool store_list_visible_maps(Store *store, int64_t member, MapVisitor visitor, Error *error) {
  return database_query(
      &store->reader,
      SELECT_MAPS " WHERE owner = ?1 UNION SELECT name, world, shares.owner FROM shares"
                  " CROSS JOIN map_names ON map_names.owner = shares.owner AND name = thing"
                  " JOIN maps ON map = maps.digest"
                  " WHERE kind = 'map' AND (member = ?1 OR member ISNULL AND shares.digest ISNULL)"
                  " ORDER BY 3, 1",
      ARGUMENTS(INTEGER(member)), visit_map, &visitor, error);
}
