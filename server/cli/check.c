// hebbd check: rule.check for a file, with no daemon.
#include "cli/arguments.h"
#include "cli/map.h"
#include "cli/rule_file.h"
#include "cli/set_option.h"
#include "sessions/rule_check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
  char *world, *map;
  const char **settings;
  int json;
} given;

// Leaves `*map` NULL if neither a world nor a map was given.
static bool read_place(Map **map, Error *error) {
  const World *world = given.world ? world_named(given.world, error) : NULL;
  if (given.world && !world) {
    return false;
  }
  if (!world && !given.map) {
    return true;
  }
  const char *name = given.map ? given.map : map_builtin_name(world, 0);
  bool is_file = given.map && access(name, F_OK) == 0;
  *map = is_file ? map_read_argument(name, NULL, error) : map_builtin(name, error);
  return *map && (!world || map_check_world(*map, world, error));
}

static void print_shape(const cJSON *shape) {
  if (!shape->child) {
    fputs("one number", stdout);
  }
  for (const cJSON *size = shape->child; size; size = size->next) {
    printf("%d%s", size->valueint, size->next ? " x " : "");
  }
}

static void print_description(const cJSON *result) {
  printf("%s compiles for the %s.\n", json_text(result, "class"), json_text(result, "world"));
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, json_member(result, "params")) {
    JsonWriter value = {0};
    json_tree(&value, json_member(item, "default"));
    printf("  parameter  %s = %.*s\n", json_text(item, "name"), (int)value.length, value.text);
    json_writer_free(&value);
  }
  cJSON_ArrayForEach (item, json_member(result, "state")) {
    printf("  %-9s  %s: ", cJSON_IsTrue(json_member(item, "in_network")) ? "network" : "state",
           json_text(item, "name"));
    print_shape(json_member(item, "shape"));
    putchar('\n');
  }
}

static void print_result(JsonWriter *writer) {
  if (given.json) {
    printf("%.*s\n", (int)writer->length, writer->text);
  } else {
    cJSON *result = json_parse(writer->text, writer->length, &(JsonFault){0});
    print_description(result);
    cJSON_Delete(result);
  }
  json_writer_free(writer);
}

static int check_rule(const char *path, const cJSON *rule, Map *map, const cJSON *params,
                      Simd simd) {
  RuleCheck check = {0};
  JsonWriter writer = {0};
  Error error;
  if (rule_check(&check, rule, map, params, simd, &error)) {
    rule_check_write(&writer, &check);
    rule_check_clear(&check);
    print_result(&writer);
    return EXIT_SUCCESS;
  }
  if (!is_fault_of_rule(&error)) {
    return report_failure(&error);
  }
  if (given.json) {
    rule_check_write_fault(&writer, &error);
    print_result(&writer);
  } else {
    fprintf(stderr, "hebbd: %s: %s\n", path, error.message);
  }
  return EXIT_FAILURE;
}

int command_check(const Invocation *invocation) {
  const struct poptOption options[] = {
      {"world", 0, POPT_ARG_STRING, &given.world, 0,
       "The world to compile for; by default the first in which the rule compiles", "NAME"},
      {"map", 0, POPT_ARG_STRING, &given.map, 0, "A built-in map, or a map's file", "MAP"},
      {"set", 0, POPT_ARG_ARGV, &given.settings, 0,
       "A parameter of the rule or the world; may be repeated", "NAME=VALUE"},
      {"json", 0, POPT_ARG_NONE, &given.json, 0, "Print what rule.check would return", NULL},
      {0},
  };
  const char *path = arguments_read(invocation, options, "FILE [OPTION...]", 1, 1).words[0];
  Error error;
  Map *map = NULL;
  cJSON *params = set_options_read(given.settings, &error);
  cJSON *rule = params ? rule_file_read(path, &error) : NULL;
  bool is_ready = rule && read_place(&map, &error);
  int status =
      is_ready ? check_rule(path, rule, map, params, invocation->simd) : report_failure(&error);
  map_release(map);
  cJSON_Delete(rule);
  cJSON_Delete(params);
  return status;
}
