#include "net/websocket.h"

#include <libwebsockets.h>
#include <stdlib.h>

_Static_assert(LWS_PRE <= OUTBOX_HEADROOM, "lws_write may use the bytes before its buffer");

enum {
  // The most that one read takes. It bounds the messages that arrive after we ask for a pause.
  READ_BYTES = 4096,
  // A large frame gets this many reads in a turn. One would cost a poll of every socket for each.
  READS_A_TURN = 32,
  CLOSE_REASON_MAX = 123,
  CLOSE_TRY_AGAIN_LATER = 1013,
};

typedef struct {
  Connection *connection;
  struct lws *socket;
  bool wants_more;    // the last read ended inside a frame
  size_t handed_over; // by the last write, if libwebsockets still holds some of it
  int close_code;     // 0 until we mean to close
  char *close_reason;
  bool has_sent_close, has_received_close, is_cut;
} WebSocket;

// Frames are made here, and not by lws_write, so that any number of them leave in one write.
static char *frame_room(void *link, size_t length) {
  enum { FINAL_TEXT = 0x81, TWO_BYTES = 126, EIGHT_BYTES = 127 };
  size_t extra = length < TWO_BYTES ? 0 : length <= UINT16_MAX ? 2 : 8;
  unsigned char *frame = (unsigned char *)connection_reserve(link, 2 + extra + length);
  if (!frame) {
    return NULL;
  }
  frame[0] = FINAL_TEXT;
  frame[1] = extra == 8 ? EIGHT_BYTES : extra ? TWO_BYTES : (unsigned char)length;
  for (size_t i = 0; i < extra; i++) {
    frame[2 + i] = (unsigned char)((uint64_t)length >> 8 * (extra - 1 - i));
  }
  return (char *)frame + 2 + extra;
}

const RpcTransport websocket_transport = {frame_room, connection_backlog, connection_wake, true};

// Never called from libwebsockets' own callback, so it stops between reads and caches nothing.
static void set_paused(WebSocket *websocket, bool paused) {
  if (websocket->connection->is_paused != paused) {
    websocket->connection->is_paused = paused;
    lws_rx_flow_control(websocket->socket, !paused);
  }
}

static void start_closing(WebSocket *websocket, int code, const char *reason) {
  if (websocket->close_code) {
    return;
  }
  size_t length = strnlen(reason, CLOSE_REASON_MAX);
  while ((reason[length] & 0xC0) == 0x80 && length) {
    length--;
  }
  websocket->close_code = code;
  websocket->close_reason = strndup(reason, length);
  connection_close_peer(websocket->connection);
  connection_start_grace(websocket->connection);
  connection_wake(websocket->connection);
}

static void reject(Connection *connection, bool for_shutdown, const char *reason) {
  start_closing(connection->state,
                for_shutdown ? LWS_CLOSE_STATUS_GOINGAWAY : LWS_CLOSE_STATUS_POLICY_VIOLATION,
                reason);
}

// If asked to close, libwebsockets first waits to write what it holds. Shutting the socket down
// makes that write fail at once.
static void cut(Connection *connection) {
  WebSocket *websocket = connection->state;
  if (!websocket->is_cut) {
    websocket->is_cut = true;
    shutdown(connection->socket, SHUT_RDWR);
    set_paused(websocket, false);
  }
}

// libwebsockets keeps what the socket refuses, and must be given nothing more until that is out.
static void flush(WebSocket *websocket) {
  Connection *connection = websocket->connection;
  Outbox *outbox = &connection->outbox;
  if (outbox->length && !lws_partial_buffered(websocket->socket)) {
    if (lws_write(websocket->socket, (unsigned char *)outbox->bytes, outbox->length,
                  LWS_WRITE_HTTP) < 0) {
      connection_abort(connection);
    }
    websocket->handed_over = outbox->length;
    outbox_clear(outbox);
  }
  size_t before = connection->backlog;
  websocket->handed_over = lws_partial_buffered(websocket->socket) ? websocket->handed_over : 0;
  connection_set_backlog(connection, websocket->handed_over + outbox->length);
  if (connection->backlog < before && connection->peer) {
    connection_wake(connection); // calls that were held back may start
    if (!connection->backlog) {
      rpc_peer_drained(connection->peer);
    }
  }
}

// Closing by a callback's return value would not do: a debug build of libwebsockets, as Debian's
// is, then closes twice, and the frame is lost.
static void send_close(WebSocket *websocket) {
  set_paused(websocket, false); // so that the client's close frame is read
  if (!websocket->connection->backlog && !websocket->has_sent_close) {
    websocket->has_sent_close = true;
    const char *reason = websocket->close_reason ? websocket->close_reason : "";
    lws_close_reason(websocket->socket, (enum lws_close_status)websocket->close_code,
                     (unsigned char *)reason, strlen(reason));
    lws_set_timeout(websocket->socket, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
  }
}

// libwebsockets reads once each time that it is told the socket is readable, and an empty read does
// no harm. If it finds the socket closed, `websocket` is freed.
static void read_more(WebSocket *websocket) {
  Connection *connection = websocket->connection;
  for (int i = 1; i < READS_A_TURN && connection->socket >= 0 && websocket->wants_more; i++) {
    websocket->wants_more = false;
    lws_service_fd(connection->net->websockets,
                   &(struct lws_pollfd){connection->socket, POLLIN, POLLIN});
  }
}

static void take_turn(Connection *connection) {
  static const int close_codes[] = {
      [RPC_DISMISSED] = LWS_CLOSE_STATUS_POLICY_VIOLATION,
      [RPC_TOO_LARGE] = LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE,
      [RPC_OVERLOADED] = CLOSE_TRY_AGAIN_LATER,
  };
  WebSocket *websocket = connection->state;
  flush(websocket);
  if (!connection->peer) {
    send_close(websocket);
    return;
  }
  RpcStatus status = rpc_peer_status(connection->peer);
  if (status.trusted) {
    connection->login_by = 0;
    connection_set_untrusted(connection, false);
  }
  set_paused(websocket, !status.wants_input || connection->net->is_stopping);
  if (status.ending) {
    start_closing(websocket, close_codes[status.ending], status.reason);
  } else if (status.trusted && !connection->is_paused) {
    read_more(websocket);
  }
}

static void receive(WebSocket *websocket, const char *bytes, size_t size) {
  Connection *connection = websocket->connection;
  if (!connection->peer || connection->is_aborted || websocket->has_received_close) {
    return;
  }
  size_t to_come = lws_remaining_packet_payload(websocket->socket);
  bool last = lws_is_final_fragment(websocket->socket);
  websocket->wants_more = to_come;
  if (last || !connection->message_by) {
    Net *net = connection->net;
    connection->message_by = last ? 0 : net_seconds_from_now(net, net->options.timeouts.message);
  }
  rpc_peer_receive(connection->peer, bytes, size, to_come, last);
}

static void release(WebSocket *websocket) {
  if (websocket->socket) {
    lws_set_opaque_user_data(websocket->socket, NULL);
  }
  connection_lose(websocket->connection);
  free(websocket->close_reason);
  free(websocket);
}

static int establish(struct lws *socket) {
  Net *net = lws_context_user(lws_get_context(socket));
  if (!net->upgrading) {
    return -1;
  }
  WebSocket *websocket = net->upgrading->state;
  net->upgrading = NULL;
  websocket->socket = socket;
  lws_set_opaque_user_data(socket, websocket);
  return 0;
}

// libwebsockets would pass on what follows a close frame, and echo half a status code.
static int receive_close(WebSocket *websocket, size_t size) {
  websocket->has_received_close = true;
  connection_start_grace(websocket->connection);
  if (size == 1) {
    lws_close_reason(websocket->socket, LWS_CLOSE_STATUS_PROTOCOL_ERR, NULL, 0);
    return -1;
  }
  return 0;
}

// After a breach of the protocol, libwebsockets sends a close frame and waits for an answer that
// it may no longer be able to parse. With reading shut it sends the frame and goes.
static void close_without_waiting(WebSocket *websocket) {
  if (!websocket->has_sent_close) {
    websocket->has_sent_close = true;
    shutdown(websocket->connection->socket, SHUT_RD);
    connection_start_grace(websocket->connection);
  }
}

static int on_event(struct lws *socket, enum lws_callback_reasons event, void *user, void *bytes,
                    size_t size) {
  (void)user;
  WebSocket *websocket = socket ? lws_get_opaque_user_data(socket) : NULL;
  if (!websocket) {
    return event == LWS_CALLBACK_ESTABLISHED ? establish(socket) : 0;
  }
  switch (event) {
  case LWS_CALLBACK_RECEIVE:
    receive(websocket, bytes, size);
    return 0;
  case LWS_CALLBACK_SERVER_WRITEABLE:
    connection_wake(websocket->connection);
    return 0;
  case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    return receive_close(websocket, size);
  case LWS_CALLBACK_WS_SERVER_DROP_PROTOCOL:
    close_without_waiting(websocket);
    return 0;
  case LWS_CALLBACK_CLOSED:
    release(websocket);
    return 0;
  default:
    return 0;
  }
}

void websocket_start(Connection *connection, const char *key, const char *early, size_t length) {
  static const Protocol protocol = {take_turn, reject, cut};
  Net *net = connection->net;
  WebSocket *websocket = calloc(1, sizeof *websocket);
  if (!websocket) {
    close(connection->socket);
    connection_lose(connection);
    return;
  }
  *websocket = (WebSocket){connection};
  connection->protocol = &protocol;
  connection->state = websocket;
  // The request is restated in its plainest form, so no client's headers reach libwebsockets.
  size_t used = (size_t)snprintf(net->read_buffer, sizeof net->read_buffer,
                                 "GET / HTTP/1.1\r\nHost: hebbd\r\nUpgrade: websocket\r\n"
                                 "Connection: upgrade\r\nSec-WebSocket-Version: 13\r\n"
                                 "Sec-WebSocket-Key: %s\r\n\r\n",
                                 key);
  if (length) {
    memcpy(net->read_buffer + used, early, length);
  }
  net->upgrading = connection;
  lws_adopt_socket_vhost_readbuf(net->vhost, connection->socket, net->read_buffer, used + length);
  if (net->upgrading) {
    net->upgrading = NULL;
    release(websocket);
  }
  connection_wake(connection);
}

#ifdef HEBBD_LINKS_EVLIB_UV
// libwebsockets looks for its libuv plug-in in the folder that it was built for, which a wheel does
// not have, and in the working directory, which may be anyone's. These two take the place of its
// own functions, and hand it the plug-in that we are linked with.
extern const lws_plugin_evlib_t evlib_uv;

int lws_plugins_init(struct lws_plugin **list, const char *const *folders, const char *class,
                     const char *filter, each_plugin_cb_t each, void *user) {
  (void)folders, (void)class, (void)filter, (void)each, (void)user;
  static struct lws_plugin plugin = {.hdr = &evlib_uv.hdr};
  *list = &plugin;
  return 0;
}

int lws_plugins_destroy(struct lws_plugin **list, each_plugin_cb_t each, void *user) {
  (void)each, (void)user;
  *list = NULL;
  return 0;
}
#endif

bool websockets_start(Net *net, Error *error) {
  static const struct lws_protocols protocols[] = {
      {.name = "",
       .callback = on_event,
       .per_session_data_size = 1, // with 0, some events are not reported
       .rx_buffer_size = READ_BYTES,
       .tx_packet_size = 1 << 30},
      {0},
  };
  // By default it pings, and hangs up on a client that is only paused. See timeouts.h.
  static const lws_retry_bo_t never_ping = {0};
  void *loops[] = {net->loop};
  struct lws_context_creation_info info = {
      .port = CONTEXT_PORT_NO_LISTEN_SERVER,
      .protocols = protocols,
      .gid = -1,
      .uid = -1,
      .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                 LWS_SERVER_OPTION_VALIDATE_UTF8,
      .user = net,
      .pt_serv_buf_size = 2 * READ_BYTES,
      .foreign_loops = loops,
      .pcontext = &net->websockets,
      .retry_and_idle_policy = &never_ping,
  };
  lws_set_log_level(0, NULL);
  net->websockets = lws_create_context(&info);
  net->vhost = net->websockets ? lws_create_vhost(net->websockets, &info) : NULL;
  return net->vhost || FAIL(error, ERROR_UNAVAILABLE, "",
                            "libwebsockets cannot start; is libwebsockets-evlib-uv installed?");
}

void websockets_stop(Net *net) {
  if (net->websockets) {
    lws_context_destroy(net->websockets);
  }
}
