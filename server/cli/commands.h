// The commands of `hebbd`. Each gets the arguments from its own name on, and returns the exit
// status.
#pragma once

#include "base/simd.h"

typedef struct {
  int argc;
  const char **argv;
  Simd simd; // HEBBD_SIMD's choice, or the processor's best
} Invocation;

#define COMMANDS(X)                                                                                \
  X(serve, "Run the daemon")                                                                       \
  X(start, "Start a daemon in the background, unless one is running")                              \
  X(map, "Convert a map to hebbd's JSON, or export a built-in one")                                \
  X(check, "Compile a rule, and list its parameters and state")                                    \
  X(token, "Print the owner's token")                                                              \
  X(user, "Add, list, change or remove users")                                                     \
  X(config, "Check the daemon's settings, and print them as a config file")                        \
  X(run, "Run an experiment")                                                                      \
  X(reproduce, "Run both papers' experiments, and judge their claims")                             \
  X(spec, "List the built-in experiments, or print one to edit")                                   \
  X(merge, "Join the shards of an experiment")                                                     \
  X(backup, "Copy a data folder, while it is in use or not")                                       \
  X(verify, "Replay a recording, and check every hash in it")

#define DECLARE_COMMAND(name, summary) int command_##name(const Invocation *invocation);
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND
