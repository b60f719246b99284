#include "net/connection.h"

#include "rpc/limits.h"

#include <assert.h>
#include <stdlib.h>
#include <utlist.h>

void connection_add(Connection *connection) {
  Net *net = connection->net;
  connection->unsent.payer = rpc_untrusted_payer(net->options.service);
  DL_APPEND(net->connections, connection);
  net->socket_count++;
  connection_set_untrusted(connection, true);
}

void connection_set_untrusted(Connection *connection, bool is_untrusted) {
  Net *net = connection->net;
  if (is_untrusted && !connection->is_untrusted) {
    DL_APPEND2(net->untrusted, connection, prev_untrusted, next_untrusted);
    net->untrusted_count++;
  } else if (!is_untrusted && connection->is_untrusted) {
    DL_DELETE2(net->untrusted, connection, prev_untrusted, next_untrusted);
    net->untrusted_count--;
  }
  connection->is_untrusted = is_untrusted;
}

size_t connection_backlog(const void *link) {
  return ((const Connection *)link)->backlog;
}

static bool is_too_far_behind(const Connection *connection) {
  if (connection->backlog > RPC_BACKLOG_BYTES || connection->outbox.length > RPC_BACKLOG_BYTES) {
    return true;
  }
  size_t when_memory_is_short =
      connection->is_untrusted ? RPC_UNTRUSTED_MESSAGE_BYTES : RPC_PAUSING_BACKLOG_BYTES;
  return connection->backlog > when_memory_is_short &&
         !rpc_pool_has_room(connection->unsent.payer, RPC_FOR_REPLIES, 0);
}

// A backlog includes the outbox. Until a write has been tried, there is only the outbox.
static void count_unsent(Connection *connection) {
  RpcPayer *payer = connection->peer ? rpc_peer_payer(connection->peer) : connection->unsent.payer;
  size_t bytes = connection->backlog ? connection->backlog : connection->outbox.length;
  rpc_hold(&connection->unsent, payer, RPC_FOR_REPLIES, bytes);
}

void connection_set_backlog(Connection *connection, size_t backlog) {
  Net *net = connection->net;
  if (!backlog || !connection->read_by || backlog < connection->backlog) {
    connection->read_by = backlog ? net_seconds_from_now(net, net->options.timeouts.unread) : 0;
  }
  connection->backlog = backlog;
  count_unsent(connection);
  // A trusted client is judged only when more is sent, so one reply may be of any size.
  if (connection->is_untrusted && is_too_far_behind(connection)) {
    connection_abort(connection);
  }
}

char *connection_reserve(Connection *connection, size_t length) {
  if (connection->socket < 0 || connection->is_aborted) {
    return NULL;
  }
  char *room = is_too_far_behind(connection) ? NULL : outbox_extend(&connection->outbox, length);
  if (!room) {
    connection_abort(connection);
    return NULL;
  }
  if (connection->backlog) {
    connection_set_backlog(connection, connection->backlog + length);
  } else {
    count_unsent(connection);
  }
  connection_wake(connection);
  return room;
}

void connection_close_peer(Connection *connection) {
  RpcPeer *peer = connection->peer;
  connection->peer = NULL;
  if (peer) {
    rpc_peer_close(peer);
  }
}

void connection_start_grace(Connection *connection) {
  if (!connection->gone_by) {
    connection->gone_by = uv_now(connection->net->loop) + GRACE_MILLISECONDS;
  }
}

void connection_abort(Connection *connection) {
  connection->is_aborted = true;
  connection_set_untrusted(connection, false);
  connection_wake(connection);
}

void connection_lose(Connection *connection) {
  assert(connection->socket >= 0);
  connection->socket = -1;
  connection->is_aborted = false;
  connection->net->socket_count--;
  outbox_clear(&connection->outbox);
  connection_set_backlog(connection, 0);
  connection_set_untrusted(connection, false);
  connection_start_grace(connection);
  if (connection->peer) {
    rpc_peer_hang_up(connection->peer);
  }
  connection_wake(connection);
}

// A lost connection stays until the calls that came before the end have started.
static bool is_finished(const Connection *connection) {
  if (!connection->peer || connection->is_aborted) {
    return true;
  }
  RpcStatus status = rpc_peer_status(connection->peer);
  return !status.has_input || status.ending;
}

static void take_turn(Connection *connection) {
  bool has_more = connection->peer && rpc_peer_take_turn(connection->peer);
  if (connection->socket < 0 && is_finished(connection)) {
    connection_close_peer(connection);
    assert(connection->unsent.bytes == 0);
    DL_DELETE(connection->net->connections, connection);
    free(connection);
    return;
  }
  // If its own calls woke it, the rest of this turn deals with that, so it needs no other.
  connection->is_ready = false;
  if (has_more) {
    connection_wake(connection);
  }
  if (connection->socket >= 0 && connection->is_aborted) {
    setsockopt(connection->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
               sizeof(struct linger));
    connection->protocol->cut(connection);
  } else if (connection->socket >= 0) {
    connection->protocol->take_turn(connection);
  }
}

// Those woken meanwhile wait for the next round, after the sockets have been polled.
static void give_turns(uv_idle_t *turns) {
  Net *net = turns->data;
  Connection *next = net->ready;
  net->ready = NULL;
  while (next) {
    Connection *connection = next;
    next = connection->next_ready;
    take_turn(connection);
  }
  if (!net->ready) {
    uv_idle_stop(turns);
    if (net->when_idle) {
      net->when_idle(net);
    }
  }
}

void connection_wake(void *link) {
  Connection *connection = link;
  Net *net = connection->net;
  if (connection->is_ready) {
    return;
  }
  connection->is_ready = true;
  connection->next_ready = NULL;
  *(net->ready ? net->ready_end : &net->ready) = connection;
  net->ready_end = &connection->next_ready;
  uv_idle_start(&net->turns, give_turns);
}
