#include "api/errand.h"

static void finish(Write *write, const Error *error) {
  Errand *errand = CONTAINER_OF(write, Errand, write);
  if (!error && errand->kind->reply) {
    errand->kind->reply(errand);
  }
  if (errand->kind->clear) {
    errand->kind->clear(errand);
  }
  request_end(&errand->request, error);
  free(errand);
}

static bool run_write(Write *write, Store *store, Error *error) {
  Errand *errand = CONTAINER_OF(write, Errand, write);
  return errand->kind->store(errand, store, error);
}

static void run_work(Task *task, Scratch *scratch) {
  (void)scratch;
  Errand *errand = CONTAINER_OF(task, Errand, task);
  errand->write.failed = errand->kind->work && !errand->kind->work(errand, &errand->write.error);
}

static void after_work(Task *task) {
  Errand *errand = CONTAINER_OF(task, Errand, task);
  Write *write = &errand->write;
  if (!write->failed && errand->kind->store) {
    disk_write(&errand->request.api->sessions->disk, write);
  } else {
    finish(write, write->failed ? &write->error : NULL);
  }
}

void errand_start(const Request *request, const ErrandKind *kind) {
  Errand *errand = request_allocate(request, kind->size);
  if (errand) {
    Task task = {run_work, after_work, PRIORITY_CALL, request->user};
    *errand = (Errand){*request, kind, task, {run_write, finish}};
    scheduler_submit(request->api->sessions->scheduler, &errand->task);
  }
}
