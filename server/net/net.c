#include "net/net.h"

#include "net/listener.h"
#include "net/origin.h"
#include "net/timeouts.h"
#include "net/websocket.h"
#include "rpc/limits.h"

#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CHECK_MILLISECONDS = 1000 };

static void check_connections(uv_timer_t *timer) {
  Net *net = timer->data;
  listener_resume(net);
  Connection *connection;
  DL_FOREACH (net->connections, connection) {
    if (net->is_closing) {
      connection_abort(connection);
    } else {
      timeouts_check(connection);
    }
  }
}

static bool hash_resources(Net *net, Error *error) {
  const NetResource *resources = net->options.resources;
  size_t count = 0;
  while (resources[count].path) {
    count++;
  }
  net->resource_hashes = calloc(count + 1, sizeof *net->resource_hashes);
  for (size_t i = 0; net->resource_hashes && i < count; i++) {
    net->resource_hashes[i] = XXH3_64bits(resources[i].body, resources[i].size);
  }
  return net->resource_hashes || FAIL_NO_MEMORY(error);
}

static NetOptions with_defaults(NetOptions options) {
  static const char *const no_origins[] = {NULL};
  static const NetResource no_resources[] = {{0}};
  NetTimeouts *timeouts = &options.timeouts;
  options.origins = options.origins ? options.origins : no_origins;
  options.resources = options.resources ? options.resources : no_resources;
  timeouts->login = timeouts->login ? timeouts->login : RPC_LOGIN_SECONDS;
  timeouts->message = timeouts->message ? timeouts->message : RPC_MESSAGE_SECONDS;
  timeouts->silence = timeouts->silence ? timeouts->silence : RPC_SILENCE_SECONDS;
  timeouts->unread = timeouts->unread ? timeouts->unread : RPC_UNREAD_SECONDS;
  return options;
}

Net *net_start(uv_loop_t *loop, const NetOptions *options, Error *error) {
  Net *net = calloc(1, sizeof *net);
  if (!net) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  net->loop = loop;
  net->options = with_defaults(*options);
  net->listener = -1;
  if (!origins_check(net->options.origins, error) || !hash_resources(net, error) ||
      !listener_bind(net, error) || !websockets_start(net, error)) {
    net_destroy(net);
    return NULL;
  }
  timeouts_prepare(net);
  uv_poll_init_socket(loop, &net->listening, net->listener);
  uv_idle_init(loop, &net->turns);
  uv_timer_init(loop, &net->timer);
  net->listening.data = net->turns.data = net->timer.data = net;
  uv_timer_start(&net->timer, check_connections, CHECK_MILLISECONDS, CHECK_MILLISECONDS);
  listener_resume(net);
  return net;
}

const char *net_url(const Net *net) {
  return net->url;
}

size_t net_connection_count(const Net *net) {
  return net->socket_count;
}

size_t net_connection_limit(const Net *net) {
  return net->client_limit;
}

void net_stop_accepting(Net *net) {
  if (net->is_stopping) {
    return;
  }
  net->is_stopping = true;
  uv_close((uv_handle_t *)&net->listening, NULL);
  close(net->listener);
  net->listener = -1;
  Connection *connection;
  DL_FOREACH (net->connections, connection) {
    connection_wake(connection);
  }
}

static void finish_closing(Net *net) {
  if (!net->connections) {
    uv_close((uv_handle_t *)&net->turns, NULL);
    uv_close((uv_handle_t *)&net->timer, NULL);
    websockets_stop(net);
  }
}

void net_close(Net *net) {
  if (net->is_closing) {
    return;
  }
  net_stop_accepting(net);
  net->is_closing = true;
  Connection *connection;
  DL_FOREACH (net->connections, connection) {
    if (connection->socket >= 0) {
      connection->protocol->reject(connection, true, "the server is shutting down");
    }
    connection_close_peer(connection);
    connection_wake(connection);
  }
  uv_timer_again(&net->timer);
  net->when_idle = finish_closing;
  finish_closing(net);
}

void net_destroy(Net *net) {
  if (!net) {
    return;
  }
  websockets_stop(net);
  if (net->listener >= 0) {
    close(net->listener);
  }
  free(net->resource_hashes);
  free(net);
}
