#include "maze/map.h"
#include "arena/arena.h"
#include "base/random.h"
#include "cli/arguments.h"
#include "maps/export.h"
#include "maze/maze.h"
#include "sessions/map_check.h"

#include <stdlib.h>
#include <string.h>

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

static bool export_fields(void) {
  Spec spec;
  spec_start(&spec, &arena_world, arena_world.controllers[0], NULL);
  map_write_fields(stdout, &spec);
  return true;
}

static bool export_track(const Map *generated, const char *seed_text, Error *error) {
  Settings settings = {0};
  settings_add(&settings, generated->world->params);
  int64_t default_value = (int64_t)settings_find(&settings, "track_seed")->value;
  int64_t seed = argument_integer("--seed", seed_text, 0, (int64_t)SEED_MAX, default_value);
  Map *track = map_generate((uint64_t)seed, error);
  bool printed = print_map(track);
  map_release(track);
  return printed;
}

static bool export(const char *name, const char *seed_text, Error *error) {
  Map *map = map_builtin(name, error);
  if (!map) {
    return false;
  }
  bool printed = map->data                    ? print_map(map)
                 : map->world == &arena_world ? export_fields()
                                              : export_track(map, seed_text, error);
  map_release(map);
  return printed;
}

static bool is(const Operands *operands, const char *action, size_t count) {
  return operands->count == count && strcmp(operands->words[0], action) == 0;
}

int command_map(const Invocation *invocation) {
  static const char usage[] = "convert FILE | export NAME [--seed S] | schema";
  static char *seed;
  const struct poptOption options[] = {
      {"seed", 0, POPT_ARG_STRING, &seed, 0, "The track_seed of the map generated", "S"},
      {0},
  };
  Operands operands = arguments_read(invocation, options, usage, 1, 2);
  if (seed && !(is(&operands, "export", 2) && strcmp(operands.words[1], "generated") == 0)) {
    fputs("hebbd map: --seed is for hebbd map export generated\n", stderr);
    return EXIT_USAGE;
  }
  Error error;
  bool done = true;
  if (is(&operands, "convert", 2)) {
    done = convert(operands.words[1], invocation->simd, &error);
  } else if (is(&operands, "export", 2)) {
    done = export(operands.words[1], seed, &error);
  } else if (is(&operands, "schema", 1)) {
    fputs(map_schema_json, stdout);
  } else {
    fprintf(stderr, "Usage: hebbd map %s\n", usage);
    return EXIT_USAGE;
  }
  return done ? EXIT_SUCCESS : report_failure(&error);
}
