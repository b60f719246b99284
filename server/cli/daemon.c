#include "cli/daemon.h"

#include "api/api.h"
#include "api/metrics.h"
#include "log/log.h"
#include "net/net.h"
#include "page/page.h"

#include <ctype.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};
enum { RESOURCES_MAX = 32 };
enum { STOP_SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };

typedef struct {
  uv_loop_t loop;
  uv_signal_t signals[STOP_SIGNAL_COUNT];
  Access access;
  Scheduler *scheduler;
  Sessions sessions;
  Catalogue catalogue;
  Api api;
  NetResource resources[RESOURCES_MAX];
  Net *net;
  bool all_saved;
} Daemon;

static void close_the_rest(void *context, bool all_saved) {
  Daemon *daemon = context;
  daemon->all_saved = all_saved;
  if (daemon->net) {
    net_close(daemon->net);
  }
  scheduler_stop(daemon->scheduler);
}

static void stop_on_signal(uv_signal_t *handle, int number) {
  Daemon *daemon = handle->data;
  if (!daemon->sessions.stopping) {
    LOG(LOG_INFO, "shutting down", "signal", strsignal(number));
    net_stop_accepting(daemon->net);
    catalogue_stop(&daemon->catalogue);
    sessions_stop(&daemon->sessions, close_the_rest, daemon);
  }
}

static void catch_signals(Daemon *daemon) {
  for (size_t i = 0; i < STOP_SIGNAL_COUNT; i++) {
    uv_signal_t *handle = &daemon->signals[i];
    struct sigaction inherited;
    sigaction(stop_signals[i], NULL, &inherited);
    uv_signal_init(&daemon->loop, handle);
    handle->data = daemon;
    if (stop_signals[i] != SIGHUP || inherited.sa_handler != SIG_IGN) { // as nohup leaves it
      uv_signal_start(handle, stop_on_signal, stop_signals[i]);
    }
    uv_unref((uv_handle_t *)handle);
  }
}

// The file "url" lets local clients find the daemon. Unasked, the token is shown only at a
// terminal, since anything else that reads our output may be a log.
static void announce(const char *url, const char *url_path, const Token *token, bool show_link) {
  FILE *file = fopen(url_path, "we");
  if (file) {
    fprintf(file, "%s\n", url);
    fclose(file);
  }
  fputs(url, stdout);
  if (show_link || isatty(STDOUT_FILENO)) {
    fputs("#token=", stdout);
    for (const char *letter = token->text; *letter; letter++) {
      printf(isalnum(*letter) ? "%c" : "%%%02X", *letter);
    }
  }
  puts(show_link ? "&start=maze" : "");
  fflush(stdout);
  LOG(LOG_INFO, "serving", "url", url, "version", HEBBD_VERSION);
}

static char *make_metrics(void *context, RpcPeer *peer, size_t *size) {
  Daemon *daemon = context;
  return metrics_write(&daemon->api, peer, net_connection_count(daemon->net), size);
}

static void list_resources(Daemon *daemon) {
  daemon->resources[0] = (NetResource){"/metrics", "text/plain; version=0.0.4; charset=utf-8",
                                       .make = make_metrics, .context = daemon};
  for (size_t i = 0; i + 2 < RESOURCES_MAX && page_resources[i].path; i++) {
    daemon->resources[i + 1] = page_resources[i];
  }
}

static bool start_serving(Daemon *daemon, const DaemonOptions *options, const Token *token,
                          Error *error) {
  daemon->api = (Api){&daemon->sessions, &daemon->access, options->threads, &daemon->catalogue};
  daemon->catalogue = (Catalogue){daemon->scheduler, options->threads, options->simd};
  if (!access_start(&daemon->access, &daemon->sessions, token, error) ||
      !catalogue_start(&daemon->catalogue, options->data.path, error) ||
      !api_start(&daemon->api, error)) {
    return false;
  }
  list_resources(daemon);
  NetOptions net = {options->listen, options->origins, daemon->resources, daemon->api.service};
  return (daemon->net = net_start(&daemon->loop, &net, error)) != NULL;
}

static bool serve(Daemon *daemon, const DaemonOptions *options, Store *store, const Token *token,
                  Error *error) {
  if (!(daemon->scheduler = scheduler_start(&daemon->loop, options->threads, error)) ||
      !sessions_start(&daemon->sessions, &daemon->loop, daemon->scheduler, store, options->simd,
                      options->limits, error)) {
    return false;
  }
  char url_path[PATH_MAX];
  snprintf(url_path, sizeof url_path, "%s/url", options->data.path);
  bool started = start_serving(daemon, options, token, error);
  if (started) {
    catch_signals(daemon);
    announce(net_url(daemon->net), url_path, token, options->show_link);
  } else {
    catalogue_stop(&daemon->catalogue);
    sessions_stop(&daemon->sessions, close_the_rest, daemon);
  }
  uv_run(&daemon->loop, UV_RUN_DEFAULT);
  unlink(url_path);
  if (daemon->net) {
    net_destroy(daemon->net);
  }
  api_clear(&daemon->api);
  access_clear(&daemon->access);
  catalogue_clear(&daemon->catalogue);
  sessions_clear(&daemon->sessions);
  return started && (daemon->all_saved || FAIL(error, ERROR_STORAGE, "",
                                               "some sessions' last steps could not be saved"));
}

bool daemon_run(const DaemonOptions *options, Error *error) {
  static Daemon daemon; // its loop and signal handles last as long as the process
  // Writes to a closed log, or past a limit on file size, then fail like any other.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  if (sodium_init() < 0 || uv_loop_init(&daemon.loop) != 0) {
    return FAIL(error, ERROR_LIMIT, "", "cannot start: out of descriptors, or of randomness");
  }
  Store *store =
      data_folder_make(&options->data, error) ? store_open(options->data.path, error) : NULL;
  if (!store) {
    return false;
  }
  Token token;
  bool served = owner_token(options->data.path, &token, error) &&
                serve(&daemon, options, store, &token, error);
  store_close(store);
  return served;
}
