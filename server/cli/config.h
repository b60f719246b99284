// The daemon's settings. One table gives each its flag, its key in the config file and its variable
// in the environment. A flag wins over the environment, and that over the file.
#pragma once

#include "cli/arguments.h"
#include "cli/data_folder.h"
#include "sessions/quota.h"

#include <stdio.h>

typedef struct {
  const char *listen, *data;
  const char *public_url; // NULL unless it is set
  const char **origins;   // ends with NULL
  int64_t threads, session_memory, stored_sessions, temporary_sessions;
  int64_t idle_seconds, temporary_seconds, linger_seconds;
  Amounts quotas;

  DataFolder folder; // `data`, or the default
  const char *file;  // NULL if none was read
} Config;

// Each includes those after it.
typedef enum { FLAGS_OF_DAEMON, FLAGS_OF_LINKS, FLAGS_OF_FOLDER } ConfigFlags;

// The flags, to include in a command's options.
struct poptOption config_options(ConfigFlags wanted);
// After arguments_read. Exits with EXIT_USAGE on a mistake. The result lasts as the process does.
const Config *config_read(void);
