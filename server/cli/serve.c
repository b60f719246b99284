#include "cli/arguments.h"
#include "cli/daemon.h"

#include <stdlib.h>

static struct {
  char *listen, *data, *threads, *memory, *stored, *temporary, *idle, *linger;
  const char **origins;
  int show_link;
} given;

static const struct poptOption options[] = {
    {"listen", 0, POPT_ARG_STRING, &given.listen, 0,
     "Where to listen; port 0 picks a free one (default: 127.0.0.1:4322)", "HOST:PORT"},
    DATA_OPTION(&given.data),
    {"origin", 0, POPT_ARG_ARGV, &given.origins, 0,
     "Let pages from this other origin call the daemon; may be repeated", "URL"},
    {"threads", 0, POPT_ARG_STRING, &given.threads, 0, "Worker threads (default: one a core)", "N"},
    {"session-memory", 0, POPT_ARG_STRING, &given.memory, 0,
     "Memory that sessions may hold (default: 4096)", "MIB"},
    {"stored-sessions", 0, POPT_ARG_STRING, &given.stored, 0,
     "Most stored sessions (default: 1000000)", "N"},
    {"temporary-sessions", 0, POPT_ARG_STRING, &given.temporary, 0,
     "Most temporary sessions (default: 100000)", "N"},
    {"idle-seconds", 0, POPT_ARG_STRING, &given.idle, 0,
     "How long an unused stored session stays in memory (default: 60)", "S"},
    {"temporary-seconds", 0, POPT_ARG_STRING, &given.linger, 0,
     "How long a temporary session outlasts its connection (default: 600)", "S"},
    {"show-link", 0, POPT_ARG_NONE, &given.show_link, 0,
     "Print a link that signs in and starts a robot, even if the output is no terminal", NULL},
    {0},
};

static SessionLimits read_limits(void) {
  return (SessionLimits){
      (size_t)argument_integer("--session-memory", given.memory, 1, 1 << 24, 4096) << 20,
      (size_t)argument_integer("--stored-sessions", given.stored, 0, INT32_MAX, 1000000),
      (size_t)argument_integer("--temporary-sessions", given.temporary, 0, INT32_MAX, 100000),
      (uint64_t)argument_integer("--idle-seconds", given.idle, 0, INT32_MAX, 60) * 1000,
      (uint64_t)argument_integer("--temporary-seconds", given.linger, 1, INT32_MAX, 600) * 1000,
  };
}

int command_serve(const Invocation *invocation) {
  static const char *const no_origins[] = {NULL};
  arguments_read(invocation, options, "[OPTION...]", 0, 0);
  DaemonOptions daemon = {
      .listen = given.listen ? given.listen : "127.0.0.1:4322",
      .origins = given.origins ? given.origins : no_origins,
      .threads = (size_t)argument_integer("--threads", given.threads, 1, 1024,
                                          (int64_t)scheduler_default_threads()),
      .show_link = given.show_link,
      .simd = invocation->simd,
      .limits = read_limits(),
  };
  Error error;
  bool served = data_folder_find(&daemon.data, given.data, &error) && daemon_run(&daemon, &error);
  return served ? EXIT_SUCCESS : report_failure(&error);
}
