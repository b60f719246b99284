#include "cli/map.h"

#include "cli/arguments.h"
#include "cli/set_option.h"
#include "codec/settings.h"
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

static const char only_for_generated[] = "--seed and --set are for hebbd map export generated";

// Other parameters would not change the track, so they are refused.
static bool read_track_params(Spec *spec, const cJSON *params, Error *error) {
  if (!settings_read_json(&spec->settings, params, error)) {
    return false;
  }
  for (const cJSON *param = params->child; param; param = param->next) {
    if (strncmp(param->string, "track_", strlen("track_")) != 0) {
      return FAIL(error, ERROR_INVALID, "",
                  "%s does not change the track; set track_seed, track_detours or track_shape",
                  param->string);
    }
  }
  return true;
}

static int export(const Map *map, const char *seed_text, const char *const *settings) {
  Spec spec;
  spec_start(&spec, map->world, map->world->controllers[0], NULL);
  Setting *seed = settings_find(&spec.settings, "track_seed");
  if ((seed_text || settings) && (!seed || map->data)) {
    return refuse(only_for_generated);
  }
  Error error;
  cJSON *params = set_options_read(settings, &error);
  bool read = params && read_track_params(&spec, params, &error);
  cJSON_Delete(params);
  if (!read) {
    return report_failure(&error);
  }
  if (seed_text && seed->is_given) {
    return refuse("give --seed or --set track_seed, not both");
  }
  if (seed_text) {
    seed->value = (double)argument_integer("--seed", seed_text, 0, (int64_t)seed->param->high, 0);
  }
  return map_export(stdout, map, &spec, &error) ? EXIT_SUCCESS : report_failure(&error);
}

static bool is_action(const Operands *operands, const char *action, size_t count) {
  return operands->count == count && strcmp(operands->words[0], action) == 0;
}

int command_map(const Invocation *invocation) {
  static const char usage[] = "convert FILE [--column NAME=TITLE...] | export NAME [--seed S] "
                              "[--set NAME=VALUE...] | schema";
  static char *seed;
  static const char **columns, **settings;
  const struct poptOption options[] = {
      {"column", 0, POPT_ARG_ARGV, &columns, 0, COLUMN_OPTION_HELP, "NAME=TITLE"},
      {"seed", 0, POPT_ARG_STRING, &seed, 0, "The track_seed of the map generated", "S"},
      {"set", 0, POPT_ARG_ARGV, &settings, 0,
       "The track_detours or track_shape of the map generated; may be repeated", "NAME=VALUE"},
      {0},
  };
  Operands operands = arguments_read(invocation, options, usage, 1, 2);
  if ((seed || settings) && !is_action(&operands, "export", 2)) {
    return refuse(only_for_generated);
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
    int status = map ? export(map, seed, settings) : report_failure(&error);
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
