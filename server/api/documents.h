// What the methods of stored maps and of stored rules have in common. The name of the one that a
// call is about is its parameter "name".
#pragma once

#include "api/call_task.h"
#include "store/document_rows.h"

typedef struct {
  ThingKind kind;
  bool (*is_builtin)(const char *name);
  void (*list_builtin)(NameVisitor visitor); // their owner is NOBODY
} DocumentKind;

// A call that stores one begins with this.
typedef struct {
  CallTask task;
  const DocumentKind *kind;
  Document document; // once `work` has read it
} DocumentTask;

// Each ends its call. `task_kind` has document_store and document_reply, and its `work` begins with
// document_check_name.
void document_put(const Request *request, const DocumentKind *kind, const CallTaskKind *task_kind);
void document_list(const Request *request, const DocumentKind *kind);
void document_delete(const Request *request, const DocumentKind *kind);

bool document_check_name(const DocumentTask *task, Error *error);
bool document_store(CallTask *task, Store *store, Error *error);
void document_reply(CallTask *task);

// On a worker. Finds the stored one with its JSON, and leaves `entry` zeros if there is none.
bool document_find(const Request *request, ThingKind kind, Thing *thing, NameEntry *entry,
                   Error *error);
// As members of the reply's open object. Another's goes by "owner/name".
void document_write_names(const Request *request, const Thing *thing, const char *world);
// Fails, with the parameter "name" at fault unless the store is.
bool fail_on_name(Error *error);
