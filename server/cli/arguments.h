// What every command does with its arguments and its failures.
#pragma once

#include "base/error.h"
#include "cli/commands.h"

#include <popt.h>
#include <stdint.h>

enum { EXIT_USAGE = 2 };

// The words that are not options; they stay valid until the process ends.
typedef struct {
  const char **words;
  size_t count;
} Operands;

// Reads the options, adds --help, and exits with EXIT_USAGE on a mistake or unless there are from
// `least` to `most` operands. `usage` follows the command's name in the help. Take numbers as
// strings, through argument_integer: popt reads "010" as eight.
Operands arguments_read(const Invocation *invocation, const struct poptOption *options,
                        const char *usage, size_t least, size_t most);

// Reads a whole number within its bounds. An error names `label`, and `unit`, as in " of MiB".
bool integer_read(const char *label, const char *unit, const char *text, int64_t low, int64_t high,
                  int64_t *value, Error *error);
// `text` as a whole number, or `default_value` if it is NULL. Exits with EXIT_USAGE, naming
// `option`.
int64_t argument_integer(const char *option, const char *text, int64_t low, int64_t high,
                         int64_t default_value);

// Prints the error on standard error, and returns EXIT_FAILURE.
int report_failure(const Error *error);
