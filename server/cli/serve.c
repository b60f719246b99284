#include "cli/config.h"
#include "cli/daemon.h"
#include "log/log.h"

#include <stdlib.h>

int command_serve(const Invocation *invocation) {
  static int show_link;
  static int quiet;
  const struct poptOption options[] = {
      config_options(FLAGS_OF_DAEMON),
      {"show-link", 0, POPT_ARG_NONE, &show_link, 0,
       "Print a link that signs in and starts a robot, even if the output is no terminal", NULL},
      {"quiet", 0, POPT_ARG_NONE, &quiet, 0, "Log only warnings and errors", NULL},
      {0},
  };
  arguments_read(invocation, options, "[OPTION...]", 0, 0);
  const Config *config = config_read();
  log_least_level = quiet ? LOG_WARNING : LOG_INFO;
  DaemonOptions daemon = {
      .data = config->folder,
      .listen = config->listen,
      .origins = config->origins,
      .threads = (size_t)config->threads,
      .show_link = show_link,
      .simd = invocation->simd,
      .limits = {(size_t)config->session_memory, (size_t)config->stored_sessions,
                 (size_t)config->temporary_sessions, (uint64_t)config->idle_seconds * 1000,
                 (uint64_t)config->temporary_seconds * 1000, config->quotas},
  };
  Error error;
  return daemon_run(&daemon, &error) ? EXIT_SUCCESS : report_failure(&error);
}
