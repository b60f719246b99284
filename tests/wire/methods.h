// Handlers for tests/wire/openrpc.json. The token is "secret"; "member" may not read /metrics.
#pragma once

#include "net/net.h"

typedef struct {
  uv_loop_t *loop;
  Net *net;
  int64_t peers, offloads, spins, sleepers;
} Server;

RpcService *methods_create_service(Server *server);
char *methods_make_metrics(void *server, RpcPeer *peer, size_t *size);
