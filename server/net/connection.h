// What the files of this layer share. Socket callbacks only take note and wake a connection. All
// else, from running handlers to writing and freeing, happens in its turn, so nothing is re-entered
// and the replies to calls that came together leave in one write.
//
//   accepted ---> HTTP ---> WebSocket
//                  |            |
//                  +------------+---> lost ---> freed
//
// A connection is lost when its socket is closed, by either side. It is freed once the calls that
// had arrived by then have started. Other code may only abort it, which closes it in its next turn.
#pragma once

#include "net/net.h"
#include "net/outbox.h"
#include "rpc/transport.h"

enum {
  GRACE_MILLISECONDS = 5000, // for a client to finish with a connection that is closing
  READ_BUFFER_BYTES = 64 << 10,
};

typedef struct Connection Connection;

// HTTP, which every connection starts with, or WebSocket.
typedef struct {
  void (*take_turn)(Connection *connection);
  // Gives the reason to the client, and closes. It may be called more than once.
  void (*reject)(Connection *connection, bool for_shutdown, const char *reason);
  // Closes the socket without telling the client why. connection_lose follows, at once or soon.
  void (*cut)(Connection *connection);
} Protocol;

struct Connection {
  Net *net;
  const Protocol *protocol;
  void *state; // the protocol's own
  int socket;  // -1 once lost
  RpcPeer *peer;
  Outbox outbox;
  size_t backlog;    // 0 unless the socket has refused bytes
  RpcHolding unsent; // its payer outlasts the peer
  bool is_ready, is_untrusted, is_aborted;
  bool is_paused; // not being read from, so its message is not late
  // Times on the loop's clock; 0 for never.
  uint64_t login_by, message_by, read_by, gone_by, probe_at;
  Connection *prev, *next, *next_ready, *prev_untrusted, *next_untrusted;
};

struct Net {
  uv_loop_t *loop;
  NetOptions options;
  uint64_t *resource_hashes;
  char url[96];

  int listener; // -1 once closed
  uv_poll_t listening;
  uv_idle_t turns;
  uv_timer_t timer;
  struct lws_context *websockets;
  struct lws_vhost *vhost;
  Connection *upgrading;

  Connection *connections;
  Connection *untrusted; // with no trusted peer, oldest first: the ones to go when room is short
  Connection *ready, **ready_end;
  size_t socket_count, untrusted_count, client_limit;
  bool is_stopping, is_closing;
  void (*when_idle)(Net *net); // optional: called when no connection is waiting for a turn
  char read_buffer[READ_BUFFER_BYTES];
};

static inline uint64_t net_seconds_from_now(const Net *net, unsigned seconds) {
  return uv_now(net->loop) + 1000 * (uint64_t)seconds;
}

static inline bool net_is_full(const Net *net) {
  return net->socket_count - net->untrusted_count >= net->client_limit;
}

// Takes over a new connection, whose protocol has started.
void connection_add(Connection *connection);
void connection_wake(void *link);
size_t connection_backlog(const void *link);
// Adds to the outbox. NULL if the connection is lost, or is so far behind that it will be cut.
char *connection_reserve(Connection *connection, size_t length);
void connection_set_backlog(Connection *connection, size_t backlog);
void connection_set_untrusted(Connection *connection, bool is_untrusted);
void connection_close_peer(Connection *connection);
// Starts the last few seconds that the connection has.
void connection_start_grace(Connection *connection);
// Has it cut in its next turn. Safe anywhere.
void connection_abort(Connection *connection);
// Called by the protocol once it has let go of the socket.
void connection_lose(Connection *connection);
