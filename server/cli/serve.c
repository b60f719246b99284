// hebbd serve: puts the layers together, serves until it is signalled, and takes them apart.
#include "cli/serve.h"

#include "api/api.h"
#include "api/metrics.h"
#include "cli/discovery.h"
#include "log/log.h"
#include "net/net.h"
#include "page/page.h"

#include <ctype.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const int stop_signals[] = {SIGTERM, SIGINT, SIGHUP};
enum { RESOURCES_MAX = 32, USE_CHECK_MILLISECONDS = 500 };
enum { STOP_SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };

typedef struct {
  const Config *config;
  Simd simd;
  bool show_link, in_background;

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

  // In the background.
  uv_timer_t use_check;
  uint64_t used_at, calls_by_then;
} Daemon;

static void close_the_rest(void *context, bool all_saved) {
  Daemon *daemon = context;
  daemon->all_saved = all_saved;
  if (daemon->net) {
    net_close(daemon->net);
  }
  scheduler_stop(daemon->scheduler);
}

static void stop(Daemon *daemon, const char *key, const char *cause) {
  if (daemon->sessions.stopping) {
    return;
  }
  LOG(LOG_INFO, "shutting down", key, cause);
  // If the folder was deleted and made again, its files belong to another daemon.
  const char *folder = daemon->config->folder.path;
  if (strcmp(discovery_url(folder).text, net_url(daemon->net)) == 0) {
    discovery_withdraw(folder);
  }
  net_stop_accepting(daemon->net);
  catalogue_stop(&daemon->catalogue);
  sessions_stop(&daemon->sessions, close_the_rest, daemon);
}

static void stop_on_signal(uv_signal_t *handle, int number) {
  stop(handle->data, "signal", strsignal(number));
}

// An open page counts as a client. A socket that has not signed in does not, so nobody without a
// token can keep the daemon running.
static bool is_in_use(const Daemon *daemon) {
  if (daemon->api.clients || daemon->api.successes != daemon->calls_by_then) {
    return true;
  }
  for (const Experiment *each = NULL; (each = catalogue_next(&daemon->catalogue, each));) {
    if (each->entry.state == EXPERIMENT_RUNNING) {
      return true;
    }
  }
  for (const Session *session = daemon->sessions.by_id; session; session = session->hh.next) {
    if (session->run && !session->temporary) {
      return true;
    }
  }
  return false;
}

static void stop_if_unused(uv_timer_t *timer) {
  Daemon *daemon = timer->data;
  uint64_t now = uv_now(&daemon->loop);
  if (is_in_use(daemon)) {
    daemon->used_at = now;
    daemon->calls_by_then = daemon->api.successes;
  } else if (now - daemon->used_at >= (uint64_t)daemon->config->linger_seconds * 1000) {
    stop(daemon, "cause", "nobody is using it");
  }
}

static void check_use_regularly(Daemon *daemon) {
  uv_update_time(&daemon->loop);
  daemon->used_at = uv_now(&daemon->loop);
  uv_timer_init(&daemon->loop, &daemon->use_check);
  daemon->use_check.data = daemon;
  uv_timer_start(&daemon->use_check, stop_if_unused, USE_CHECK_MILLISECONDS,
                 USE_CHECK_MILLISECONDS);
  uv_unref((uv_handle_t *)&daemon->use_check);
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

// Unasked, the token is shown only at a terminal, since anything else that reads our output may be
// a log.
static void announce(const char *url, const Token *token, bool show_link) {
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

static bool start_serving(Daemon *daemon, const Token *token, Error *error) {
  const Config *config = daemon->config;
  size_t threads = (size_t)config->threads;
  daemon->api =
      (Api){&daemon->sessions, &daemon->access, threads, &daemon->catalogue, config->public_url};
  daemon->catalogue =
      (Catalogue){daemon->scheduler, &daemon->sessions.accounts, threads, daemon->simd};
  if (!access_start(&daemon->access, &daemon->sessions, token, error) ||
      !catalogue_start(&daemon->catalogue, config->folder.path, error) ||
      !api_start(&daemon->api, error)) {
    return false;
  }
  list_resources(daemon);
  NetOptions net = {config->listen, config->origins, daemon->resources, daemon->api.service};
  daemon->net = net_start(&daemon->loop, &net, error);
  if (!daemon->net && daemon->in_background) {
    net.listen = "127.0.0.1:0";
    daemon->net = net_start(&daemon->loop, &net, error);
  }
  return daemon->net != NULL;
}

static bool serve(Daemon *daemon, Store *store, const Token *token, Error *error) {
  const Config *config = daemon->config;
  SessionLimits limits = {(size_t)config->session_memory,
                          (size_t)config->stored_sessions,
                          (size_t)config->temporary_sessions,
                          (uint64_t)config->idle_seconds * 1000,
                          (uint64_t)config->temporary_seconds * 1000,
                          config->quotas};
  if (!(daemon->scheduler = scheduler_start(&daemon->loop, (size_t)config->threads, error)) ||
      !sessions_start(&daemon->sessions, &daemon->loop, daemon->scheduler, store, daemon->simd,
                      limits, error)) {
    return false;
  }
  bool started = start_serving(daemon, token, error);
  if (started) {
    catch_signals(daemon);
    if (daemon->in_background) {
      check_use_regularly(daemon);
    }
    discovery_publish(config->folder.path, net_url(daemon->net), daemon->in_background);
    announce(net_url(daemon->net), token, daemon->show_link);
  } else {
    catalogue_stop(&daemon->catalogue);
    sessions_stop(&daemon->sessions, close_the_rest, daemon);
  }
  uv_run(&daemon->loop, UV_RUN_DEFAULT);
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

// glibc would hand a large call's buffers back to the kernel, and fault them in again for the next,
// which is half the time of a step of 4,096 sessions.
static void keep_large_buffers(void) {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

// The clients of a background daemon start another when it stops, so they are kept waiting until
// this one has the store.
static Store *take_over_store(const char *folder, Error *error) {
  int start_lock = discovery_lock_start(folder);
  discovery_stop_background(folder);
  if (!store_is_in_use(folder)) {
    discovery_withdraw(folder); // what a crash has left
  }
  Store *store = store_open(folder, error);
  if (start_lock >= 0) {
    close(start_lock);
  }
  return store;
}

static bool open_and_serve(Daemon *daemon, Error *error) {
  keep_large_buffers();
  // Writes to a closed log, or past a limit on file size, then fail like any other.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  if (sodium_init() < 0 || uv_loop_init(&daemon->loop) != 0) {
    return FAIL(error, ERROR_LIMIT, "",
                "cannot start: too many open files, or the system gave no random numbers");
  }
  const DataFolder *folder = &daemon->config->folder;
  Store *store = NULL;
  if (daemon->in_background) {
    store = store_open(folder->path, error);
  } else if (data_folder_make(folder, error)) {
    store = take_over_store(folder->path, error);
  }
  if (!store) {
    if (access(folder->path, W_OK) != 0 && errno == EACCES) {
      error_set(error, ERROR_STORAGE, "",
                "%.300s, and all in it, must belong to the user who runs hebbd", folder->path);
    }
    return false;
  }
  Token token;
  bool served = owner_token(folder->path, &token, error) && serve(daemon, store, &token, error);
  store_close(store);
  return served;
}

bool serve_until_stopped(const ServeOptions *options, Error *error) {
  static Daemon daemon; // its loop and signal handles last as long as the process
  daemon.config = options->config;
  daemon.simd = options->simd;
  daemon.show_link = options->show_link;
  daemon.in_background = options->in_background;
  return open_and_serve(&daemon, error);
}

int command_serve(const Invocation *invocation) {
  static int show_link;
  static int quiet;
  const struct poptOption options[] = {
      config_options(FLAGS_OF_DAEMON),
      {"show-link", 0, POPT_ARG_NONE, &show_link, 0,
       "Print a link that signs in and starts a robot, even if the output is not a terminal", NULL},
      {"quiet", 0, POPT_ARG_NONE, &quiet, 0, "Log only warnings and errors", NULL},
      {0},
  };
  arguments_read(invocation, options, "[OPTION...]", 0, 0);
  ServeOptions chosen = {config_read(), invocation->simd, show_link};
  log_least_level = quiet ? LOG_WARNING : LOG_INFO;
  Error error;
  return serve_until_stopped(&chosen, &error) ? EXIT_SUCCESS : report_failure(&error);
}
