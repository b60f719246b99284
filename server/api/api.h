// The daemon's methods: each checked call goes to a handler, which gives a session a job.
#pragma once

#include "access/access.h"
#include "experiments/catalogue.h"
#include "rpc/service.h"
#include "sessions/sessions.h"

typedef struct {
  Sessions *sessions;
  Access *access;
  size_t threads;
  Catalogue *catalogue;
  const char *public_url; // NULL unless it is set

  RpcService *service;
  struct Client *clients;   // that are signed in
  struct Removal *removals; // of users; the first is under way
  JsonWriter worlds;        // as server.info gives them
  time_t started_at;
  uint64_t successes, failures[ERROR_KIND_COUNT]; // of calls
  uint64_t frames_encoded, frames_sent;
} Api;

// Fill in the members up to `public_url` first.
bool api_start(Api *api, Error *error);
// Once every peer has closed.
void api_clear(Api *api);
