// A call that names no session, and whose work is not for the loop: it may read the disk, and then
// write to it. Each stage is optional.
#pragma once

#include "api/request.h"

typedef struct Errand Errand;

typedef struct {
  size_t size;                                // of a struct that begins with an Errand
  bool (*work)(Errand *errand, Error *error); // on a worker
  bool (*store)(Errand *errand, Store *store, Error *error); // then as a Write's `run`
  void (*reply)(Errand *errand);                             // then on the loop, if all went well
  void (*clear)(Errand *errand);                             // last, in any case
  bool changes_access; // so the reply waits until what was stored is in effect
  bool deletes;        // as a Write's
} ErrandKind;

struct Errand {
  Request request;
  const ErrandKind *kind;
  Task task;
  Write write;
  Digest tokens[2]; // the caller's, and the one that they are renewing it to
};

// The errand, not yet submitted. With no memory, it ends the call and returns NULL.
Errand *errand_prepare(const Request *request, const ErrandKind *kind);
void errand_submit(Errand *errand);
// Both.
void errand_start(const Request *request, const ErrandKind *kind);

static inline Store *errand_store(const Errand *errand) {
  return errand->request.api->sessions->disk.store;
}
