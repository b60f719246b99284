#include "maze/map.h"
#include "arena/arena.h"
#include "base/random.h"
#include "cli/arguments.h"
#include "maps/export.h"
#include "maze/maze.h"
#include "sessions/map_check.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  char *seed, *side, *spacing, *headings;
} Options;

static bool print_map(const Map *map) {
  if (map) {
    puts(map->json);
  }
  return map != NULL;
}

static bool convert(const char *path, Simd simd, Error *error) {
  Map *map = map_read_file(path, error);
  bool usable = map && (map_check(map, simd, error) ||
                        FAIL(error, error->kind, error->field, "%s: %s", path, error->message));
  bool printed = usable && print_map(map);
  map_release(map);
  return printed;
}

static bool export_fields(const Options *options, Error *error) {
  Survey survey = {
      .side = (int)argument_integer("--side", options->side, 2, 20000, 4200),
      .spacing = (int)argument_integer("--spacing", options->spacing, 1, 10000, 30),
      .headings = (int)argument_integer("--headings", options->headings, 1, MAP_HEADINGS_MAX, 72),
  };
  Spec spec;
  spec_start(&spec, &arena_world, arena_world.controllers[0], NULL);
  return map_write_survey(stdout, &spec, survey, error);
}

static bool export_track(const Map *generated, const Options *options, Error *error) {
  Settings settings = {0};
  settings_add(&settings, generated->world->params);
  int64_t fallback = (int64_t)settings_find(&settings, "track_seed")->value;
  int64_t seed = argument_integer("--seed", options->seed, 0, (int64_t)SEED_MAX, fallback);
  Map *track = map_generate((uint64_t)seed, error);
  bool printed = print_map(track);
  map_release(track);
  return printed;
}

static bool export(const char *name, const Options *options, Error *error) {
  Map *map = map_builtin(name, error);
  if (!map) {
    return false;
  }
  bool printed = map->data                    ? print_map(map)
                 : map->world == &arena_world ? export_fields(options, error)
                                              : export_track(map, options, error);
  map_release(map);
  return printed;
}

static bool is(const Operands *operands, const char *action, size_t count) {
  return operands->count == count && strcmp(operands->words[0], action) == 0;
}

static const char *misplaced_option(const Operands *operands, const Options *options) {
  const char *name = is(operands, "export", 2) ? operands->words[1] : "";
  if (options->seed && strcmp(name, "generated") != 0) {
    return "--seed is for hebbd map export generated";
  }
  if ((options->side || options->spacing || options->headings) && strcmp(name, "open-floor") != 0) {
    return "--side, --spacing and --headings are for hebbd map export open-floor";
  }
  return NULL;
}

int command_map(const Invocation *invocation) {
  static const char usage[] = "convert FILE | export NAME [OPTION...] | schema";
  static Options options;
  const struct poptOption table[] = {
      {"seed", 0, POPT_ARG_STRING, &options.seed, 0, "generated: the track_seed", "S"},
      {"side", 0, POPT_ARG_STRING, &options.side, 0, "open-floor: the square's side (4200)", "MM"},
      {"spacing", 0, POPT_ARG_STRING, &options.spacing, 0, "open-floor: between places (30)", "MM"},
      {"headings", 0, POPT_ARG_STRING, &options.headings, 0, "open-floor: at each place (72)", "N"},
      {0},
  };
  Operands operands = arguments_read(invocation, table, usage, 1, 2);
  const char *misplaced = misplaced_option(&operands, &options);
  if (misplaced) {
    fprintf(stderr, "hebbd map: %s\n", misplaced);
    return EXIT_USAGE;
  }
  Error error;
  bool done = true;
  if (is(&operands, "convert", 2)) {
    done = convert(operands.words[1], invocation->simd, &error);
  } else if (is(&operands, "export", 2)) {
    done = export(operands.words[1], &options, &error);
  } else if (is(&operands, "schema", 1)) {
    fputs(map_schema_json, stdout);
  } else {
    fprintf(stderr, "Usage: hebbd map %s\n", usage);
    return EXIT_USAGE;
  }
  return done ? EXIT_SUCCESS : report_failure(&error);
}
