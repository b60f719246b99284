// One request at a time on a connection. Bytes that come early wait until it has been answered.
//
//   idle ---> reading ---> whole ---> answered ---> written ---> idle, or lingering ---> closed
//                |                       ^
//                +-- refused part-way ---+           an upgrade goes on in websocket.c
//
// A lingering connection has sent its last byte, and reads until the client closes.
#include "net/http.h"

#include "net/exchange.h"
#include "net/websocket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// What a read takes, except of a trusted body. It bounds what is kept of pipelined requests.
enum { SMALL_READ_BYTES = 4096 };

typedef struct {
  uv_poll_t poll;
  int events;
  Connection *connection;
  Exchange *exchange; // NULL between requests
  size_t sent;        // of the outbox and then the exchange's constant body
  char *early;        // what came after the request that is being answered
  size_t early_length;
  bool is_authenticated; // it has shown a good token, so it may sit idle
  bool has_ended;        // the client will send no more
  bool is_lingering;     // we will send no more, and wait for the client to close
} Http;

static void free_http(uv_handle_t *poll) {
  Http *http = poll->data;
  free(http->exchange);
  free(http->early);
  free(http);
}

static void cut(Connection *connection) {
  Http *http = connection->state;
  uv_close((uv_handle_t *)&http->poll, free_http);
  close(connection->socket);
  connection_lose(connection);
}

static char *reply_room(void *link, size_t length) {
  Connection *connection = link;
  Exchange *exchange = ((Http *)connection->state)->exchange;
  if (!exchange || exchange->is_answered) {
    return NULL;
  }
  bool denied = rpc_peer_status(connection->peer).denied;
  return response_start(exchange, (Response){denied ? HTTP_STATUS_UNAUTHORIZED : HTTP_STATUS_OK,
                                             "application/json", length});
}

static const RpcTransport post_transport = {reply_room, connection_backlog, connection_wake, false};

static bool wants_bytes(const Http *http) {
  return !http->exchange || !(http->exchange->is_whole || http->exchange->is_answered);
}

static bool start_exchange(Http *http) {
  Connection *connection = http->connection;
  Exchange *exchange = http->exchange = calloc(1, sizeof *exchange);
  if (!exchange) {
    return false;
  }
  exchange->connection = connection;
  exchange->transport = &post_transport;
  http_parser_init(&exchange->parser, HTTP_REQUEST);
  exchange->parser.data = exchange;
  Net *net = connection->net;
  connection->message_by = net_seconds_from_now(net, net->options.timeouts.message);
  return true;
}

// `bytes` may be the early ones, which are replaced by what is left of them.
static void take_bytes(Http *http, const char *bytes, size_t size) {
  Connection *connection = http->connection;
  if (!http->exchange && !start_exchange(http)) {
    connection_abort(connection);
    return;
  }
  size_t used = wants_bytes(http) ? exchange_parse(http->exchange, bytes, size) : 0;
  if (http->exchange->is_authenticated) {
    connection->login_by = 0;
  }
  if (http->exchange->is_whole) {
    connection->message_by = 0;
  }
  char *rest = used < size ? malloc(size - used) : NULL;
  if (rest) {
    memcpy(rest, bytes + used, size - used);
  } else if (used < size) {
    connection_abort(connection);
  }
  free(http->early);
  http->early = rest;
  http->early_length = rest ? size - used : 0;
  connection_wake(connection);
}

static size_t read_size(const Http *http) {
  const Exchange *exchange = http->exchange;
  bool is_long = exchange && exchange->is_authenticated && exchange->has_body && wants_bytes(http);
  return is_long || http->is_lingering ? READ_BUFFER_BYTES : SMALL_READ_BYTES;
}

static void on_poll(uv_poll_t *poll, int status, int events) {
  Http *http = poll->data;
  Connection *connection = http->connection;
  connection_wake(connection);
  if (status < 0) {
    connection_abort(connection);
  }
  if (status < 0 || !(events & UV_READABLE) || http->early) {
    return;
  }
  char *buffer = connection->net->read_buffer;
  ssize_t size = recv(connection->socket, buffer, read_size(http), 0);
  if (size > 0 && !http->is_lingering) {
    take_bytes(http, buffer, (size_t)size);
  } else if (size == 0) {
    // It may have closed only its own half, so a call under way gets a little time.
    http->has_ended = true;
    connection_start_grace(connection);
  } else if (size < 0 && errno != EAGAIN && errno != EINTR) {
    connection_abort(connection);
  }
}

// Answers for a POST's peer where no reply will. The peer stays open until the answer has been
// read, so that the connection counts for its user, and ends if their token is revoked.
static void settle_peer(Http *http) {
  static const enum http_status statuses[] = {
      [RPC_DISMISSED] = HTTP_STATUS_UNAUTHORIZED,
      [RPC_TOO_LARGE] = HTTP_STATUS_PAYLOAD_TOO_LARGE,
      [RPC_OVERLOADED] = HTTP_STATUS_SERVICE_UNAVAILABLE,
  };
  Exchange *exchange = http->exchange;
  RpcStatus status = rpc_peer_status(http->connection->peer);
  if (status.trusted) {
    http->connection->login_by = 0;
    connection_set_untrusted(http->connection, false);
  }
  if (!exchange->is_answered && status.ending) {
    response_refuse(exchange, statuses[status.ending], NULL, status.reason);
  } else if (!exchange->is_answered && exchange->is_whole && !status.has_input &&
             !status.has_calls) {
    if (status.denied) {
      response_refuse(exchange, HTTP_STATUS_UNAUTHORIZED, NULL, "these calls need a token");
    } else {
      response_start(exchange, (Response){HTTP_STATUS_NO_CONTENT});
    }
  }
  if (status.ending) {
    connection_close_peer(http->connection);
    exchange->is_unwanted = true;
  }
}

// True if all is written.
static bool flush(Http *http) {
  Connection *connection = http->connection;
  Outbox *outbox = &connection->outbox;
  const Exchange *exchange = http->exchange;
  size_t total = outbox->length + (exchange ? exchange->constant_length : 0);
  if (!exchange || http->sent == total) {
    return true;
  }
  size_t of_outbox = http->sent < outbox->length ? http->sent : outbox->length;
  size_t of_constant = http->sent - of_outbox;
  struct iovec parts[2] = {{outbox->bytes + of_outbox, outbox->length - of_outbox}};
  if (exchange->constant) {
    parts[1] = (struct iovec){(char *)exchange->constant + of_constant,
                              exchange->constant_length - of_constant};
  }
  ssize_t size = sendmsg(connection->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
                         MSG_NOSIGNAL);
  if (size < 0 && errno != EAGAIN && errno != EINTR) {
    connection_abort(connection);
  }
  http->sent += size > 0 ? (size_t)size : 0;
  connection_set_backlog(connection, http->sent < total ? outbox->length : 0);
  return http->sent == total;
}

static void finish_exchange(Http *http) {
  Connection *connection = http->connection;
  Net *net = connection->net;
  http->is_authenticated |= http->exchange->is_authenticated;
  // Closing with bytes unread would reset the connection, and could lose the response.
  http->is_lingering = http->exchange->is_last;
  free(http->exchange);
  http->exchange = NULL;
  http->sent = 0;
  outbox_clear(&connection->outbox);
  connection_set_backlog(connection, 0);
  connection_close_peer(connection);
  connection_set_untrusted(connection, false);
  connection_set_untrusted(connection, true); // as the newest
  connection->message_by = 0;
  connection->login_by =
      http->is_authenticated ? 0 : net_seconds_from_now(net, net->options.timeouts.login);
  if (http->is_lingering) {
    free(http->early);
    http->early = NULL;
    shutdown(connection->socket, SHUT_WR);
    connection_start_grace(connection);
  } else if (http->early && !net->is_stopping) {
    take_bytes(http, http->early, http->early_length);
  }
}

static void upgrade(Http *http) {
  Connection *connection = http->connection;
  Net *net = connection->net;
  uv_close((uv_handle_t *)&http->poll, free_http);
  connection->is_paused = false;
  connection->login_by = net_seconds_from_now(net, net->options.timeouts.login);
  if (http->early_length > SMALL_READ_BYTES) {
    close(connection->socket);
    connection_lose(connection);
    return;
  }
  websocket_start(connection, head_get(&http->exchange->head, HEAD_WEBSOCKET_KEY), http->early,
                  http->early_length);
}

static void watch(Http *http, bool to_write) {
  Connection *connection = http->connection;
  connection->is_paused =
      http->early || http->has_ended || (connection->net->is_stopping && !http->is_lingering);
  int events = (connection->is_paused ? 0 : UV_READABLE) | (to_write ? UV_WRITABLE : 0);
  if (events != http->events) {
    http->events = events;
    uv_poll_start(&http->poll, events, on_poll);
  }
}

static void take_turn(Connection *connection) {
  Http *http = connection->state;
  if (http->exchange && http->exchange->is_upgrade && connection->peer) {
    upgrade(http);
    return;
  }
  if (http->exchange && connection->peer) {
    settle_peer(http);
  }
  bool is_written = flush(http);
  if (is_written && http->exchange && http->exchange->is_answered) {
    finish_exchange(http);
  } else if (http->exchange && http->exchange->is_unwanted) {
    http->exchange->is_last = true;
    connection_start_grace(connection);
  }
  bool is_cut_short = http->has_ended && wants_bytes(http);
  bool is_idle = !http->exchange && !http->is_lingering;
  if (is_cut_short || (is_idle && connection->net->is_closing)) {
    cut(connection);
  } else {
    watch(http, !is_written);
  }
}

static void reject(Connection *connection, bool for_shutdown, const char *reason) {
  Http *http = connection->state;
  Exchange *exchange = http->exchange;
  if (!exchange) {
    cut(connection);
  } else if (!exchange->is_answered) {
    exchange->is_last = true;
    response_refuse(exchange,
                    for_shutdown ? HTTP_STATUS_SERVICE_UNAVAILABLE : HTTP_STATUS_REQUEST_TIMEOUT,
                    NULL, reason);
    connection_close_peer(connection);
    connection_start_grace(connection);
  } else if (!connection->gone_by) {
    // The page may be slow to download, with or without a token.
    connection->gone_by =
        net_seconds_from_now(connection->net, connection->net->options.timeouts.message);
    exchange->is_last = true;
  }
}

bool http_start(Connection *connection) {
  static const Protocol protocol = {take_turn, reject, cut};
  Http *http = calloc(1, sizeof *http);
  if (!http || uv_poll_init_socket(connection->net->loop, &http->poll, connection->socket)) {
    free(http);
    return false;
  }
  http->poll.data = http;
  http->connection = connection;
  connection->protocol = &protocol;
  connection->state = http;
  watch(http, false);
  return true;
}
