// JSON-RPC over WebSocket, by libwebsockets. It is handed a socket only for an upgrade that has
// passed every check, since its own HTTP server can be made to hang.
#pragma once

#include "net/connection.h"

extern const RpcTransport websocket_transport;

bool websockets_start(Net *net, Error *error);
// Call it once to close its handles, and again after the loop has run out of work.
void websockets_stop(Net *net);

// Takes over a connection that has its peer, and whose socket nothing else polls. `early` is what
// came after the request.
void websocket_start(Connection *connection, const char *key, const char *early, size_t length);
