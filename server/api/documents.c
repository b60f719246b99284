#include "api/documents.h"

#include "api/things.h"

#include <stdio.h>

bool fail_on_name(Error *error) {
  snprintf(error->field, sizeof error->field, "%s", error->kind == ERROR_STORAGE ? "" : "name");
  return false;
}

void document_write_names(const Request *request, const Thing *thing, const char *world) {
  JsonWriter *result = rpc_result(request->call);
  char full_name[2 * sizeof(UserName) + 2];
  const char *name = thing->name;
  if (thing->owner != NOBODY && thing->owner != request->caller.user) {
    snprintf(full_name, sizeof full_name, "%s/%s",
             access_user_name(request->api->access, thing->owner).text, name);
    name = full_name;
  }
  json_string(json_at(result, "name"), name);
  write_owner(request, thing->owner);
  if (thing->kind == THING_MAP) {
    json_string(json_at(result, "world"), world);
  }
  json_boolean(json_at(result, "builtin"), thing->owner == NOBODY);
}

static void write_entry(void *context, const Thing *thing, const char *world) {
  const Request *request = context;
  json_open_object(rpc_result(request->call));
  document_write_names(request, thing, world);
  json_close_object(rpc_result(request->call));
}

static void start(const Request *request, const DocumentKind *kind, const CallTaskKind *task_kind) {
  DocumentTask *task = (DocumentTask *)call_task_prepare(request, task_kind);
  if (task) {
    task->kind = kind;
    call_task_submit(&task->task);
  }
}

bool document_check_name(const DocumentTask *task, Error *error) {
  const char *name = param_text(&task->task.request, "name");
  const char *kind = thing_words[task->kind->kind];
  if (task->kind->is_builtin(name)) {
    return FAIL(error, ERROR_CONFLICT, "name", "\"%s\" is a built-in %s; choose another name", name,
                task->kind->kind == THING_RULE ? "controller's name" : kind);
  }
  if (strchr(name, '/')) {
    return FAIL(error, ERROR_INVALID, "name", "a %s's name cannot contain /", kind);
  }
  return true;
}

static Thing callers_own(const DocumentTask *task) {
  const Request *request = &task->task.request;
  return (Thing){task->kind->kind, request->caller.user, .name = param_text(request, "name")};
}

bool document_store(CallTask *task, Store *store, Error *error) {
  Document document = ((DocumentTask *)task)->document;
  Thing thing = callers_own((DocumentTask *)task);
  bool existed = false;
  if (param_flag(&task->request, "replace") && !store_remove_name(store, &thing, &existed, error)) {
    return false;
  }
  return store_put_document(store, thing.owner, document, error) &&
         store_add_name(store, &thing, document.digest, error);
}

void document_reply(CallTask *task) {
  Thing thing = callers_own((DocumentTask *)task);
  write_entry(&task->request, &thing, ((DocumentTask *)task)->document.world);
}

void document_put(const Request *request, const DocumentKind *kind, const CallTaskKind *task_kind) {
  Error error;
  if (account_check(request->account, QUOTA_DISK, &error)) {
    start(request, kind, task_kind);
  } else {
    request_end(request, &error);
  }
}

bool document_find(const Request *request, ThingKind kind, Thing *thing, NameEntry *entry,
                   Error *error) {
  return request_name_document(request, kind, param_text(request, "name"), thing, error) &&
         store_find_name(request->api->sessions->disk.store, thing, true, entry, error);
}

static bool list(CallTask *task, Error *error) {
  const DocumentKind *kind = ((DocumentTask *)task)->kind;
  JsonWriter *result = rpc_result(task->request.call);
  Store *store = call_task_store(task);
  Caller caller = task->request.caller;
  NameVisitor visitor = {write_entry, &task->request};
  json_open_object(result);
  json_open_list(json_at(result, kind->kind == THING_MAP ? "maps" : "rules"));
  kind->list_builtin(visitor);
  bool listed = caller.role == ROLE_ADMIN
                    ? store_list_names(store, kind->kind, NOBODY, visitor, error)
                    : store_list_visible_names(store, kind->kind, caller.user, visitor, error);
  json_close_list(result);
  json_close_object(result);
  return listed;
}

void document_list(const Request *request, const DocumentKind *kind) {
  static const CallTaskKind task_kind = {sizeof(DocumentTask), list};
  start(request, kind, &task_kind);
}

static bool store_deletion(CallTask *task, Store *store, Error *error) {
  const DocumentKind *kind = ((DocumentTask *)task)->kind;
  const char *name = param_text(&task->request, "name");
  Thing thing;
  bool existed = false;
  if (!request_name_document(&task->request, kind->kind, name, &thing, error) ||
      !store_remove_name(store, &thing, &existed, error) ||
      !store_remove_shares(store, &thing, error)) {
    return fail_on_name(error);
  }
  if (existed) {
    return true;
  }
  if (kind->is_builtin(name)) {
    return FAIL(error, ERROR_CONFLICT, "name", "\"%s\" is built in, and cannot be deleted", name);
  }
  no_such_thing(kind->kind, name, error);
  return fail_on_name(error);
}

void document_delete(const Request *request, const DocumentKind *kind) {
  static const CallTaskKind task_kind = {sizeof(DocumentTask), .store = store_deletion,
                                         .changes_access = true, .deletes = true};
  start(request, kind, &task_kind);
}
