#include "cli/arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Held for the life of the process, as the operands point into it.
static poptContext context;
static struct poptOption with_help[] = {{.argInfo = POPT_ARG_INCLUDE_TABLE}, POPT_AUTOHELP{0}};

Operands arguments_read(const Invocation *invocation, const struct poptOption *options,
                        const char *usage, size_t least, size_t most) {
  static char title[64];
  snprintf(title, sizeof title, "hebbd %s", invocation->argv[0]);
  invocation->argv[0] = title;
  with_help[0].arg = (void *)options;
  context = poptGetContext(NULL, invocation->argc, invocation->argv, with_help, 0);
  poptSetOtherOptionHelp(context, usage);

  int status = poptGetNextOpt(context);
  if (status < -1) {
    fprintf(stderr, "%s: %s: %s; see %s --help\n", title, poptBadOption(context, 0),
            poptStrerror(status), title);
    exit(EXIT_USAGE);
  }
  Operands operands = {poptGetArgs(context), 0};
  while (operands.words && operands.words[operands.count]) {
    operands.count++;
  }
  if (operands.count < least || operands.count > most) {
    fprintf(stderr, "Usage: %s %s\n", title, usage);
    exit(EXIT_USAGE);
  }
  return operands;
}

bool integer_read(const char *label, const char *unit, const char *text, int64_t low, int64_t high,
                  int64_t *value, Error *error) {
  char *end = NULL;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return (!errno && end != text && !*end && *value >= low && *value <= high) ||
         FAIL(error, ERROR_INVALID, "",
              "%s must be a whole number%s from %" PRId64 " to %" PRId64 ", not \"%.60s\"", label,
              unit, low, high, text);
}

int64_t argument_integer(const char *option, const char *text, int64_t low, int64_t high,
                         int64_t default_value) {
  Error error;
  if (text && !integer_read(option, "", text, low, high, &default_value, &error)) {
    report_failure(&error);
    exit(EXIT_USAGE);
  }
  return default_value;
}

int report_failure(const Error *error) {
  fprintf(stderr, "hebbd: %s\n", error->message);
  return EXIT_FAILURE;
}
