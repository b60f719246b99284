#include "api/call_task.h"

static void finish(CallTask *task, const Error *error) {
  if (!error && task->kind->reply) {
    task->kind->reply(task);
  }
  if (task->kind->clear) {
    task->kind->clear(task);
  }
  request_end(&task->request, error);
  free(task);
}

static void after_write(Write *write, const Error *error) {
  finish(CONTAINER_OF(write, CallTask, write), error);
}

// The caller's token may have been revoked since the call began. It must not then give out access.
static bool run_write(Write *write, Store *store, Error *error) {
  CallTask *task = CONTAINER_OF(write, CallTask, write);
  Caller caller = task->request.caller;
  if (task->kind->changes_access &&
      !store_check_caller(store, caller.user, caller.role == ROLE_ADMIN, task->tokens, error)) {
    return false;
  }
  return task->kind->store(task, store, error);
}

static Work run_work(Task *on_worker, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  CallTask *task = CONTAINER_OF(on_worker, CallTask, on_worker);
  return task->kind->work(task, error) ? WORK_DONE : WORK_FAILED;
}

static void after_work(Task *on_worker, const Error *error) {
  CallTask *task = CONTAINER_OF(on_worker, CallTask, on_worker);
  if (!error && task->kind->store) {
    disk_write(&task->request.api->sessions->disk, &task->write);
  } else {
    finish(task, error);
  }
}

CallTask *call_task_prepare(const Request *request, const CallTaskKind *kind) {
  CallTask *task = request_allocate(request, kind->size);
  if (!task) {
    return NULL;
  }
  task->request = *request;
  task->kind = kind;
  task->on_worker = (Task){run_work, after_work, PRIORITY_CALL, request->caller.user, &task->error};
  task->write = (Write){run_write, after_write, kind->deletes, kind->changes_access};
  task->tokens[0] = request_client(request)->token;
  task->tokens[1] = request_client(request)->renewed;
  return task;
}

void call_task_submit(CallTask *task) {
  if (task->kind->work) {
    scheduler_submit(task->request.api->sessions->scheduler, &task->on_worker);
  } else {
    after_work(&task->on_worker, NULL);
  }
}

void call_task_start(const Request *request, const CallTaskKind *kind) {
  CallTask *task = call_task_prepare(request, kind);
  if (task) {
    call_task_submit(task);
  }
}
