#include "api/errand.h"

static void finish(Errand *errand, const Error *error) {
  if (!error && errand->kind->reply) {
    errand->kind->reply(errand);
  }
  if (errand->kind->clear) {
    errand->kind->clear(errand);
  }
  request_end(&errand->request, error);
  free(errand);
}

static void after_write(Write *write, const Error *error) {
  finish(CONTAINER_OF(write, Errand, write), error);
}

// A call that was under way when its caller was revoked must not let anyone back in.
static bool run_write(Write *write, Store *store, Error *error) {
  Errand *errand = CONTAINER_OF(write, Errand, write);
  Caller caller = errand->request.caller;
  return (!errand->kind->changes_access ||
          store_check_caller(store, caller.user, caller.role == ROLE_ADMIN, errand->tokens,
                             error)) &&
         errand->kind->store(errand, store, error);
}

static void run_work(Task *task, Scratch *scratch) {
  (void)scratch;
  Errand *errand = CONTAINER_OF(task, Errand, task);
  errand->write.failed = !errand->kind->work(errand, &errand->write.error);
}

static void after_work(Task *task) {
  Errand *errand = CONTAINER_OF(task, Errand, task);
  Write *write = &errand->write;
  if (!write->failed && errand->kind->store) {
    disk_write(&errand->request.api->sessions->disk, write);
  } else {
    finish(errand, write->failed ? &write->error : NULL);
  }
}

Errand *errand_prepare(const Request *request, const ErrandKind *kind) {
  Errand *errand = request_allocate(request, kind->size);
  if (errand) {
    Task task = {run_work, after_work, PRIORITY_CALL, request->caller.user};
    *errand = (Errand){
        *request, kind, task, {run_write, after_write, kind->deletes, kind->changes_access}};
    errand->tokens[0] = request_client(request)->token;
    errand->tokens[1] = request_client(request)->renewed;
  }
  return errand;
}

void errand_submit(Errand *errand) {
  if (errand->kind->work) {
    scheduler_submit(errand->request.api->sessions->scheduler, &errand->task);
  } else {
    after_work(&errand->task);
  }
}

void errand_start(const Request *request, const ErrandKind *kind) {
  Errand *errand = errand_prepare(request, kind);
  if (errand) {
    errand_submit(errand);
  }
}
