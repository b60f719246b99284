#include "net/timeouts.h"

#include <netinet/tcp.h>

enum { KEEP_ALIVE_PROBES = 3, UNSENT_BYTES = 128 << 10 };

static void set_option(int socket, int level, int option, unsigned value) {
  setsockopt(socket, level, option, &(int){value ? (int)value : 1}, sizeof(int));
}

void timeouts_prepare(Net *net) {
  const NetTimeouts *timeouts = &net->options.timeouts;
  int socket = net->listener;
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  // Else the kernel would queue megabytes of stale frames for a slow viewer.
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, timeouts->silence / 2);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, timeouts->silence / 2 / KEEP_ALIVE_PROBES);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, KEEP_ALIVE_PROBES);
}

void timeouts_start(Connection *connection) {
  const NetTimeouts *timeouts = &connection->net->options.timeouts;
  connection->login_by = net_seconds_from_now(connection->net, timeouts->login);
  connection->probe_at = net_seconds_from_now(connection->net, timeouts->silence);
}

// Keep-alive rests while bytes are unacknowledged, and the kernel would retry for a quarter of an
// hour. TCP_USER_TIMEOUT is no cure, since it also ends a live client that has stopped reading.
static bool has_vanished(Connection *connection) {
  struct tcp_info info;
  socklen_t size = sizeof info;
  if (getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &info, &size) ||
      info.tcpi_state == TCP_CLOSE) {
    return true;
  }
  uint64_t allowed = 1000 * (uint64_t)connection->net->options.timeouts.silence;
  uint64_t silent = info.tcpi_last_ack_recv;
  connection->probe_at = uv_now(connection->net->loop) + (silent < allowed ? allowed - silent : 0);
  return silent >= allowed && (info.tcpi_retransmits >= 2 || info.tcpi_probes >= 2);
}

static bool has_passed(const Connection *connection, uint64_t time) {
  return time && time <= uv_now(connection->net->loop);
}

void timeouts_check(Connection *connection) {
  Net *net = connection->net;
  if (connection->is_paused && connection->message_by) {
    connection->message_by = net_seconds_from_now(net, net->options.timeouts.message);
  }
  bool is_open = connection->socket >= 0;
  bool is_late =
      has_passed(connection, connection->gone_by) || has_passed(connection, connection->read_by);
  bool needs_probe = is_open && has_passed(connection, connection->probe_at);
  if (is_late || (needs_probe && has_vanished(connection))) {
    connection_abort(connection);
  } else if (is_open && has_passed(connection, connection->login_by)) {
    connection->protocol->reject(connection, false, "no token came in time");
  } else if (is_open && has_passed(connection, connection->message_by)) {
    connection->protocol->reject(connection, false, "a message took too long to arrive");
  }
}
