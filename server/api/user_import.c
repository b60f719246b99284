// user.import.
#include "access/class_list.h"
#include "api/call_task.h"
#include "api/methods.h"
#include "api/user.h"

typedef struct {
  CallTask task;
  ClassList list;
  Secret *secrets; // one for each entry, empty unless a user was added
} Import;

// The schema bounds both lists.
static size_t read_counts(const cJSON *list, size_t *counts) {
  size_t count = 0;
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, list) {
    counts[count++] = (size_t)item->valuedouble;
  }
  return count;
}

static bool read_class(CallTask *task, Error *error) {
  Import *import = (Import *)task;
  const Request *request = &task->request;
  size_t skipped[TABLE_ROWS_MAX];
  ClassChoice choice = {
      .has_header_line = json_member(request->params, "header_line") != NULL,
      .header_line = (size_t)param_integer(request, "header_line", 0),
      .name_title = param_text(request, "column"),
      .skipped_lines = skipped,
      .skipped_count = read_counts(json_member(request->params, "skip_lines"), skipped),
  };
  choice.name_columns.count =
      read_counts(json_member(request->params, "name_columns"), choice.name_columns.of);
  if (choice.name_title && choice.name_columns.count > 0) {
    return FAIL(error, ERROR_INVALID, "column", "give the names' title or their columns, not both");
  }
  if (!class_list_read(&import->list, param_text(request, "list"), &choice, error)) {
    return false;
  }
  import->secrets = calloc(import->list.count + 1, sizeof *import->secrets);
  if (!import->secrets) {
    return FAIL_NO_MEMORY(error);
  }
  return param_flag(request, "preview") || class_list_check(&import->list, error);
}

static bool store_class(CallTask *task, Store *store, Error *error) {
  Import *import = (Import *)task;
  for (size_t i = 0; i < import->list.count; i++) {
    const ClassEntry *entry = &import->list.entries[i];
    if (entry->kind == ENTRY_USER &&
        !add_user_with_token(&task->request, store, entry->text, &import->secrets[i], error)) {
      return false;
    }
  }
  return store_check_users(store, error);
}

static void write_cells(JsonWriter *result, const TableRow *row, size_t count) {
  json_open_list(result);
  for (size_t column = 0; column < count; column++) {
    json_string(result, row ? table_cell(row, column) : "");
  }
  json_close_list(result);
}

static void write_layout(JsonWriter *result, const ClassLayout *layout) {
  write_cells(json_at(result, "columns"), layout->header, layout->column_count);
  json_integer(json_at(result, "header_line"), layout->header ? (int64_t)layout->header->line : 0);
  json_open_list(json_at(result, "name_columns"));
  for (size_t i = 0; i < layout->name_columns.count; i++) {
    json_integer(result, (int64_t)layout->name_columns.of[i]);
  }
  json_close_list(result);
  if (layout->email_column == NO_COLUMN) {
    json_null(json_at(result, "email_column"));
  } else {
    json_integer(json_at(result, "email_column"), (int64_t)layout->email_column);
  }
  json_string(json_at(result, "question"), *layout->question ? layout->question : NULL);
}

static void write_person(const Request *request, const ClassEntry *entry, const Secret *secret) {
  JsonWriter *result = rpc_result(request->call);
  bool is_added = *secret->text != '\0';
  if (is_added) {
    log_change(request, "added a user", entry->text);
  }
  json_string(json_at(result, "name"), entry->text);
  json_string(json_at(result, "email"), entry->email);
  json_boolean(json_at(result, "exists"),
               !is_added && access_user_named(request->api->access, entry->text) != NOBODY);
  json_string(json_at(result, "token"), is_added ? secret->text : NULL);
}

static void write_entries(const Import *import, const char *key, EntryKind kind) {
  const Request *request = &import->task.request;
  JsonWriter *result = rpc_result(request->call);
  json_open_list(json_at(result, key));
  for (size_t i = 0; i < import->list.count; i++) {
    const ClassEntry *entry = &import->list.entries[i];
    if (entry->kind != kind) {
      continue;
    }
    json_open_object(result);
    json_integer(json_at(result, "line"), (int64_t)entry->row->line);
    write_cells(json_at(result, "cells"), entry->row, entry->row->count);
    if (kind == ENTRY_USER) {
      write_person(request, entry, &import->secrets[i]);
    } else {
      json_string(json_at(result, "reason"), entry->text);
    }
    json_close_object(result);
  }
  json_close_list(result);
}

static void write_class(CallTask *task) {
  const Import *import = (Import *)task;
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  write_layout(result, &import->list.layout);
  write_entries(import, "users", ENTRY_USER);
  write_entries(import, "skipped", ENTRY_SKIPPED);
  write_entries(import, "problems", ENTRY_PROBLEM);
  json_close_object(result);
}

static void clear_class(CallTask *task) {
  class_list_clear(&((Import *)task)->list);
  free(((Import *)task)->secrets);
}

static void import_users(const Request *request) {
  static const CallTaskKind preview = {sizeof(Import), read_class, NULL, write_class, clear_class};
  static const CallTaskKind import = {sizeof(Import), read_class,  store_class,
                                      write_class,    clear_class, .changes_access = true};
  call_task_start(request, param_flag(request, "preview") ? &preview : &import);
}

const Method user_import_methods[] = {{"user.import", import_users, ALLOW_ADMINS}, {0}};
