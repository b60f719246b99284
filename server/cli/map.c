#include "cli/map.h"

#include "cli/arguments.h"
#include "sessions/map_check.h"

#include <stdlib.h>
#include <string.h>

static bool add_column(cJSON *columns, const char *option, Error *error) {
  const char *equals = strchr(option, '=');
  if (!equals) {
    return FAIL(error, ERROR_INVALID, "",
                "--column takes NAME=TITLE, such as heading=phi, not \"%.80s\"", option);
  }
  char *name = strndup(option, (size_t)(equals - option));
  bool added = name && cJSON_AddStringToObject(columns, name, equals + 1);
  free(name);
  return added || FAIL_NO_MEMORY(error);
}

Map *map_read_argument(const char *path, const char *const *column_options, Error *error) {
  cJSON *columns = cJSON_CreateObject();
  for (const char *const *option = column_options; option && *option; option++) {
    if (!add_column(columns, *option, error)) {
      cJSON_Delete(columns);
      return NULL;
    }
  }
  Map *map = map_read_file(path, columns, error);
  cJSON_Delete(columns);
  return map;
}

static bool convert(const char *path, const char *const *columns, Simd simd, Error *error) {
  Map *map = map_read_argument(path, columns, error);
  if (!map) {
    return false;
  }
  bool passed = map_check(map, simd, error);
  if (passed) {
    puts(map->json);
  } else {
    error_set(error, error->kind, error->field, "%s: %s", path, error->message);
  }
  map_release(map);
  return passed;
}

static int refuse(const char *message) {
  fprintf(stderr, "hebbd map: %s\n", message);
  return EXIT_USAGE;
}

static const char misplaced_seed[] = "--seed is for hebbd map export generated";

static int export(const Map *map, const char *seed_text) {
  Spec spec;
  spec_start(&spec, map->world, map->world->controllers[0], NULL);
  if (seed_text) {
    Setting *seed = settings_find(&spec.settings, "track_seed");
    if (!seed || map->data) {
      return refuse(misplaced_seed);
    }
    seed->value = (double)argument_integer("--seed", seed_text, 0, (int64_t)seed->param->high, 0);
  }
  Error error;
  return map_export(stdout, map, &spec, &error) ? EXIT_SUCCESS : report_failure(&error);
}

static bool is_action(const Operands *operands, const char *action, size_t count) {
  return operands->count == count && strcmp(operands->words[0], action) == 0;
}

int command_map(const Invocation *invocation) {
  static const char usage[] =
      "convert FILE [--column NAME=TITLE...] | export NAME [--seed S] | schema";
  static char *seed;
  static const char **columns;
  const struct poptOption options[] = {
      {"column", 0, POPT_ARG_ARGV, &columns, 0, COLUMN_OPTION_HELP, "NAME=TITLE"},
      {"seed", 0, POPT_ARG_STRING, &seed, 0, "The track_seed of the map generated", "S"},
      {0},
  };
  Operands operands = arguments_read(invocation, options, usage, 1, 2);
  if (seed && !is_action(&operands, "export", 2)) {
    return refuse(misplaced_seed);
  }
  if (columns && !is_action(&operands, "convert", 2)) {
    return refuse("--column is for hebbd map convert");
  }
  Error error;
  if (is_action(&operands, "convert", 2)) {
    bool converted = convert(operands.words[1], columns, invocation->simd, &error);
    return converted ? EXIT_SUCCESS : report_failure(&error);
  }
  if (is_action(&operands, "export", 2)) {
    Map *map = map_builtin(operands.words[1], &error);
    int status = map ? export(map, seed) : report_failure(&error);
    map_release(map);
    return status;
  }
  if (is_action(&operands, "schema", 1)) {
    fputs(map_schema_json, stdout);
    return EXIT_SUCCESS;
  }
  fprintf(stderr, "Usage: hebbd map %s\n", usage);
  return EXIT_USAGE;
}
