// Judges one request by JSON-RPC 2.0 and by its method's parameters. Safe on any thread.
#pragma once

#include "rpc/catalog.h"

typedef struct {
  const cJSON *id; // NULL is answered as null
  bool is_notification;
  const Method *method; // NULL if the request was refused
  const cJSON *params;
} RpcRequest;

// A refusal's error object is written to `error`.
RpcRequest rpc_request_check(const Catalog *catalog, const cJSON *source, JsonWriter *error);

// Holds each id that is too large for a double as it was written, so that it goes back unchanged.
// `root` is a request or a batch, parsed from `text`. False when out of memory.
bool rpc_request_keep_long_ids(cJSON *root, const char *text, size_t length);
