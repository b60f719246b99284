// The daemon's methods: each checked call goes to a handler, which gives a session a job.
#pragma once

#include "access/access.h"
#include "experiments/catalogue.h"
#include "rpc/service.h"
#include "sessions/sessions.h"

typedef struct {
  Sessions *sessions;
  const Access *access;
  size_t threads;
  Catalogue *catalogue;

  RpcService *service;
  uint64_t frames_encoded, frames_sent;
} Api;

// Fill in the members up to `catalogue` first.
bool api_start(Api *api, Error *error);
// Once every peer has closed.
void api_clear(Api *api);
