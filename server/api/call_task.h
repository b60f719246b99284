// A call that names no session, and whose work is not for the loop. It is a Task and then a Write,
// and each stage is optional.
//
//   work, on a worker ---> store, on the disk's thread ---> reply ---> clear
//          |                          |                                  ^
//          +--------- failure --------+----------------------------------+
#pragma once

#include "api/request.h"

typedef struct CallTask CallTask;

typedef struct {
  size_t size;                                // of a struct that begins with a CallTask
  bool (*work)(CallTask *task, Error *error); // on a worker
  bool (*store)(CallTask *task, Store *store, Error *error); // then as a Write's `run`
  void (*reply)(CallTask *task);                             // then on the loop, if all went well
  void (*clear)(CallTask *task);                             // last, in any case
  bool changes_access; // so the reply waits until what was stored is in effect
  bool deletes;        // as a Write's
} CallTaskKind;

struct CallTask {
  Request request;
  const CallTaskKind *kind;
  Task on_worker;
  Error error; // of the work
  Write write;
  Digest tokens[2]; // the caller's, and the one that they are renewing it to
};

// The task, not yet submitted. With no memory, it ends the call and returns NULL.
CallTask *call_task_prepare(const Request *request, const CallTaskKind *kind);
void call_task_submit(CallTask *task);
// Both.
void call_task_start(const Request *request, const CallTaskKind *kind);

static inline Store *call_task_store(const CallTask *task) {
  return task->request.api->sessions->disk.store;
}
