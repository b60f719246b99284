#include "store/group_rows.h"

#include "store/database.h"

bool store_add_group(Store *store, const GroupRow *row, Error *error) {
  return database_run(
      &store->writer,
      "INSERT INTO groups (id, owner, count, world, controller, name) VALUES (?, ?, ?, ?, ?, ?)",
      ARGUMENTS(INTEGER(row->id), INTEGER(row->owner), INTEGER(row->count), TEXT(row->world),
                TEXT(row->controller), TEXT(row->name)),
      error);
}

bool store_update_group(Store *store, const GroupRow *row, const char *last_reply, Error *error) {
  return database_run(
      &store->writer, "UPDATE groups SET (step, last_call, last_reply) = (?, ?, ?) WHERE id = ?",
      ARGUMENTS(INTEGER(row->step), INTEGER(row->last_call), TEXT(last_reply), INTEGER(row->id)),
      error);
}

bool store_delete_group(Store *store, int64_t id, Error *error) {
  return database_run(&store->writer, "DELETE FROM groups WHERE id = ?", ARGUMENTS(INTEGER(id)),
                      error);
}

typedef struct {
  GroupRowTaker *take;
  void *context;
} Reading;

static bool read_group(sqlite3_stmt *statement, void *destination, Error *error) {
  const Reading *reading = destination;
  GroupRow row = {
      .id = sqlite3_column_int64(statement, 0),
      .owner = sqlite3_column_int64(statement, 1),
      .count = (size_t)sqlite3_column_int64(statement, 2),
      .step = sqlite3_column_int64(statement, 3),
      .last_call = (uint64_t)sqlite3_column_int64(statement, 4),
  };
  column_word(statement, 5, row.world, sizeof row.world);
  column_word(statement, 6, row.controller, sizeof row.controller);
  return column_copy(statement, 7, &row.name, error) &&
         reading->take(reading->context, &row, error);
}

bool store_read_groups(Store *store, GroupRowTaker *take, void *context, Error *error) {
  return database_query(
      &store->reader,
      "SELECT id, owner, count, step, last_call, world, controller, name FROM groups ORDER BY id",
      NULL, read_group, &(Reading){take, context}, error);
}

bool store_find_group_reply(Store *store, int64_t id, char **reply, Error *error) {
  *reply = NULL;
  if (!database_query(&store->reader, "SELECT last_reply FROM groups WHERE id = ?",
                      ARGUMENTS(INTEGER(id)), read_text, reply, error)) {
    return false;
  }
  return *reply || FAIL(error, ERROR_STORAGE, "", "the group's last reply is missing");
}
