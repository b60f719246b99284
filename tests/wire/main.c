// wire_server LISTEN LOGIN MESSAGE SILENCE UNREAD [ORIGIN...], with the four times in seconds and 0
// for a default. It prints its URL. SIGUSR1 stops it accepting, and SIGTERM ends it.
#include "methods.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_ORIGIN = 6 };

static uv_signal_t stop_signal, close_signal;

static void on_signal(uv_signal_t *handle, int number) {
  Server *server = handle->data;
  if (number == SIGUSR1) {
    net_stop_accepting(server->net);
    return;
  }
  net_close(server->net);
  uv_close((uv_handle_t *)&stop_signal, NULL);
  uv_close((uv_handle_t *)&close_signal, NULL);
}

static void watch_signal(Server *server, uv_signal_t *handle, int number) {
  uv_signal_init(server->loop, handle);
  handle->data = server;
  uv_signal_start(handle, on_signal, number);
}

static unsigned seconds(const char *text) {
  return (unsigned)strtoul(text, NULL, 10);
}

int main(int argc, char **argv) {
  if (argc < FIRST_ORIGIN) {
    return EXIT_FAILURE;
  }
  static const char zeros[3 << 20];
  Server server = {.loop = uv_default_loop()};
  const NetResource resources[] = {
      {"/", "text/html; charset=utf-8", "<p>page</p>", 11, "squeezed", 8},
      {"/zeros", "application/octet-stream", zeros, sizeof zeros},
      {"/metrics", "text/plain", .make = methods_make_metrics, .context = &server},
      {0},
  };
  NetOptions options = {
      .listen = argv[1],
      .origins = (const char *const *)argv + FIRST_ORIGIN,
      .resources = resources,
      .service = methods_create_service(&server),
      .timeouts = {seconds(argv[2]), seconds(argv[3]), seconds(argv[4]), seconds(argv[5])},
  };
  Error error = {.message = "the OpenRPC document is unsound"};
  server.net = options.service ? net_start(server.loop, &options, &error) : NULL;
  if (server.net) {
    watch_signal(&server, &stop_signal, SIGUSR1);
    watch_signal(&server, &close_signal, SIGTERM);
    puts(net_url(server.net));
    fflush(stdout);
    uv_run(server.loop, UV_RUN_DEFAULT);
    net_destroy(server.net);
  } else {
    fprintf(stderr, "%s\n", error.message);
  }
  rpc_service_destroy(options.service);
  return server.net && !uv_loop_close(server.loop) ? EXIT_SUCCESS : EXIT_FAILURE;
}
