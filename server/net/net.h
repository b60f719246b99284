// The daemon's sockets: one listener that serves JSON-RPC at /rpc, over WebSocket and POST, and a
// few fixed resources over GET.
#pragma once

#include "base/error.h"
#include "rpc/service.h"

#include <uv.h>

typedef struct Net Net;

typedef struct {
  const char *path; // such as "/" or "/app.js"
  const char *content_type;
  const char *body;
  size_t size;
} NetResource;

// Everything it points to outlives the Net.
typedef struct {
  const char *listen;           // HOST:PORT, with an IPv6 host in brackets; port 0 picks a free one
  const char *const *origins;   // foreign origins to allow; ends with NULL
  const NetResource *resources; // ends with a row of zeros
  RpcService *service;
} NetOptions;

Net *net_start(uv_loop_t *loop, const NetOptions *options, Error *error);
// What was really bound, such as "http://127.0.0.1:4322/".
const char *net_url(const Net *net);
// Stops listening and reading. Replies to calls under way still go out.
void net_stop_accepting(Net *net);
// Says goodbye to every peer, and closes all of its handles within a second or so.
void net_close(Net *net);
// Call it after net_close, once the loop has run out of work.
void net_destroy(Net *net);
