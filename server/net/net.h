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
  const char *gzip_body; // the same, compressed; may be NULL
  size_t gzip_size;
  // In place of `body`, for a resource such as /metrics that is made on request and needs a token.
  // `peer` has been opened with that token, and is trusted. Returns text for the caller to free, or
  // NULL to refuse this peer.
  char *(*make)(void *context, RpcPeer *peer, size_t *size);
  void *context;
} NetResource;

// In seconds. Each is named in rpc/limits.h, whose value a 0 stands for.
typedef struct {
  unsigned login, message, silence, unread;
} NetTimeouts;

// Everything it points to outlives the Net.
typedef struct {
  const char *listen;           // HOST:PORT, with an IPv6 host in brackets; port 0 picks a free one
  const char *const *origins;   // foreign origins to allow; ends with NULL
  const NetResource *resources; // ends with a row of zeros
  RpcService *service;
  NetTimeouts timeouts;
} NetOptions;

// Also sets the process's limit on open files to what RPC_CONNECTIONS needs, if it is allowed to.
Net *net_start(uv_loop_t *loop, const NetOptions *options, Error *error);
// What was really bound, such as "http://127.0.0.1:4322/".
const char *net_url(const Net *net);
// How many sockets are open, and how many clients the limit on open files leaves room for.
size_t net_connection_count(const Net *net);
size_t net_connection_limit(const Net *net);
// Stops listening and reading. Replies to calls under way still go out.
void net_stop_accepting(Net *net);
// Tells every peer that the server is shutting down, and closes all of its handles within a second
// or so. No handler runs after it returns, and it must not be called from one.
void net_close(Net *net);
// Call it after net_close, once the loop has run out of work.
void net_destroy(Net *net);
