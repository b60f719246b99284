// A connection's bytes, through the HTTP parser and the routes, and on as frames after an upgrade.
// They arrive in two pieces on a socket pair, and the connection must end once the client has.
#include "api/methods.h"
#include "exercise.h"
#include "net/listener.h"

#include <unistd.h>

enum { TURNS_MAX = 100000 };

static bool open_peer(void *context, RpcPeer *peer, const char *token) {
  (void)context;
  if (token && !strcmp(token, "secret")) {
    rpc_peer_trust(peer, NULL);
  }
  return !token || !strcmp(token, "secret");
}

// NOLINTNEXTLINE(readability-non-const-parameter): its type is NetResource's
static char *make_metrics(void *context, RpcPeer *peer, size_t *size) {
  (void)context, (void)peer;
  *size = 1;
  return strdup("1");
}

// No method is bound, so each call is refused: request.c follows them further.
static Net *start_net(void) {
  static const char *const origins[] = {"https://lab.example", NULL};
  static const NetResource resources[] = {
      {"/", "text/html", "page", 4, "squeezed", 8},
      {"/metrics", "text/plain", .make = make_metrics},
      {0},
  };
  RpcHandlers handlers = {NULL, open_peer, ignore_peer, ignore_peer, NULL, stay_inline};
  NetOptions options = {"127.0.0.1:0", origins, resources,
                        rpc_service_create(openrpc_document, openrpc_document_size, handlers)};
  signal(SIGPIPE, SIG_IGN);
  Net *net = net_start(uv_default_loop(), &options, &(Error){0});
  assert(net);
  return net;
}

static void take_turn(Net *net, int client, size_t *answered) {
  static char answer[1 << 16];
  uv_run(net->loop, UV_RUN_NOWAIT);
  ssize_t size = recv(client, answer, sizeof answer, 0);
  assert(size <= 0 || *answered || !strncmp(answer, "HTTP/1.1 ", strlen("HTTP/1.1 ")));
  *answered += size > 0 ? (size_t)size : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static Net *net;
  net = net ? net : start_net();
  int ends[2];
  assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
  listener_adopt(net, ends[1]);
  size_t answered = 0;
  send(ends[0], bytes, size / 2, 0);
  take_turn(net, ends[0], &answered);
  send(ends[0], bytes + size / 2, size - size / 2, 0);
  shutdown(ends[0], SHUT_WR);
  for (int turns = 0; net->connections; turns++) {
    assert(turns < TURNS_MAX);
    take_turn(net, ends[0], &answered);
  }
  take_turn(net, ends[0], &answered); // for the handles to close
  assert(!net->socket_count && !net->untrusted_count);
  close(ends[0]);
  return 0;
}
