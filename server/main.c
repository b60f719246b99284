#include "cli/arguments.h"
#include "cli/commands.h"
#include "json/suggestion.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND_ROW(name, summary) {#name, summary, command_##name},
static const struct Command {
  const char *name;
  const char *summary;
  int (*run)(const Invocation *invocation);
} commands[] = {COMMANDS(COMMAND_ROW){0}};

static void print_usage(FILE *stream) {
  fputs("Usage: hebbd COMMAND [OPTION...]\n\n", stream);
  for (const struct Command *command = commands; command->name; command++) {
    fprintf(stream, "  %-11s%s\n", command->name, command->summary);
  }
  fputs("\nhebbd COMMAND --help lists a command's options.\n", stream);
}

static int run_command(const struct Command *command, int argc, const char **argv) {
  Invocation invocation = {argc, argv, simd_best()};
  const char *forced = getenv("HEBBD_SIMD");
  Error error;
  if (forced && *forced && !simd_parse(forced, &invocation.simd, &error)) {
    fprintf(stderr, "hebbd: HEBBD_SIMD: %s\n", error.message);
    return EXIT_USAGE;
  }
  int status = command->run(&invocation);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("hebbd: standard output");
    return EXIT_FAILURE;
  }
  return status;
}

int main(int argc, const char **argv) {
  if (argc < 2) {
    print_usage(stderr);
    return EXIT_USAGE;
  }
  const char *name = argv[1];
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
    print_usage(stdout);
    return EXIT_SUCCESS;
  }
  if (strcmp(name, "--version") == 0) {
    puts("hebbd " HEBBD_VERSION);
    return EXIT_SUCCESS;
  }
  Suggestion suggestion = {.typed = name};
  for (const struct Command *command = commands; command->name; command++) {
    if (strcmp(name, command->name) == 0) {
      return run_command(command, argc - 1, argv + 1);
    }
    suggestion_offer(&suggestion, command->name);
  }
  fprintf(stderr, "hebbd: there is no command \"%s\"%s\n", name, suggestion_text(&suggestion));
  return EXIT_USAGE;
}
