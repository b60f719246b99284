#include "cli/run_spec.h"

#include "cli/map.h"
#include "cli/rule_file.h"
#include "cli/set_option.h"
#include "experiments/files.h"
#include "experiments/plan_folder.h"
#include "experiments/plan_read.h"
#include "experiments/spec.h"
#include "maps/text.h"
#include "json/reader.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A word that no built-in has is a file if there is one, or if it looks like a path.
static bool is_file(const char *word, const char *path) {
  struct stat status;
  return strpbrk(word, "./") || strcmp(word, "-") == 0 ||
         (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
}

static cJSON *read_source(const char *source, Error *error) {
  cJSON *spec = spec_builtin(source, error);
  return spec || !is_file(source, source) ? spec : spec_read_file(source, error);
}

// Values with commas between them are a list.
static cJSON *read_values(char *text) {
  if (!strchr(text, ',') || *text == '[' || *text == '{') {
    return set_option_value(text);
  }
  cJSON *list = cJSON_CreateArray();
  for (const char *item = NULL; list && (item = strsep(&text, ","));) {
    if (!cJSON_AddItemToArray(list, set_option_value(item + strspn(item, " ")))) {
      cJSON_Delete(list);
      list = NULL;
    }
  }
  return list;
}

static bool apply_setting(cJSON *spec, const char *setting, Error *error) {
  if (!strchr(setting, '=')) {
    return FAIL(error, ERROR_INVALID, "", "--set takes KEY=VALUE, not \"%.80s\"", setting);
  }
  char *key = strdup(setting);
  if (!key) {
    return FAIL_NO_MEMORY(error);
  }
  char *value = key;
  strsep(&value, "=");
  bool applied = spec_set_parameter(spec, key, read_values(value), error);
  free(key);
  return applied;
}

static bool set_number(cJSON *spec, const char *key, int64_t value, Error *error) {
  return value < 0 || spec_replace(spec, key, cJSON_CreateNumber((double)value), error);
}

static bool apply_seed(cJSON *spec, const RunRequest *request, Error *error) {
  if (request->seed >= 0 || json_member(spec, "seed")) {
    return set_number(spec, "seed", request->seed, error);
  }
  if (request->needs_seed) {
    return FAIL(error, ERROR_INVALID, "seed",
                "shards must share a seed: put one in the spec, or give --seed");
  }
  if (!request->resumes || !file_exists(request->out, CHECKPOINT_FILE)) {
    return true;
  }
  Path path = path_in(request->out, SPEC_FILE);
  cJSON *begun = spec_read_file(path.text, error);
  const cJSON *seed = json_member(begun, "seed");
  bool applied = begun && set_number(spec, "seed", seed ? (int64_t)seed->valuedouble : -1, error);
  cJSON_Delete(begun);
  return applied;
}

static bool apply_options(cJSON *spec, const RunRequest *request, Error *error) {
  for (const char **setting = request->settings; setting && *setting; setting++) {
    if (!apply_setting(spec, *setting, error)) {
      return false;
    }
  }
  if (!apply_seed(spec, request, error) || !set_number(spec, "trials", request->trials, error)) {
    return false;
  }
  if (request->map && !spec_replace(spec, "map", cJSON_CreateString(request->map), error)) {
    return false;
  }
  if (request->paired && !spec_replace(spec, "paired", cJSON_CreateTrue(), error)) {
    return false;
  }
  return !request->summaries_only ||
         spec_replace(spec, "summaries_only", cJSON_CreateTrue(), error);
}

// A path in a spec file starts from that file's folder.
static Path path_beside(const char *spec_file, const char *name) {
  if (*name == '/' || !spec_file) {
    return path_with_suffix(name, "");
  }
  Path copy = path_with_suffix(spec_file, "");
  return path_in(dirname(copy.text), name);
}

// Sets `*map` if the spec's map is a file.
static bool read_map_file(const cJSON *spec, const RunRequest *request, Map **map, Error *error) {
  const char *name = json_text(spec, "map");
  Map *builtin = name ? map_builtin(name, error) : NULL;
  map_release(builtin);
  if (!name || builtin) {
    return !request->columns ||
           FAIL(error, ERROR_INVALID, "", "--column is for a map that is a file of readings");
  }
  Path path = path_beside(request->map ? NULL : request->source, name);
  if (!is_file(name, path.text)) {
    return false;
  }
  *map = map_read_argument(path.text, request->columns, error);
  return *map != NULL;
}

static bool sets_controllers(const RunRequest *request) {
  for (const char **setting = request->settings; setting && *setting; setting++) {
    if (strncmp(*setting, "controller=", strlen("controller=")) == 0) {
      return true;
    }
  }
  return false;
}

static bool find_rule_file(const void *context, const char *name, cJSON **rule, Error *error) {
  const RunRequest *request = context;
  Path path = path_beside(sets_controllers(request) ? NULL : request->source, name);
  // A mistyped "library.bcm" has a dot too, and is better answered with the nearest name.
  if (strncmp(name, "library.", strlen("library.")) == 0 && access(path.text, F_OK) != 0) {
    return true;
  }
  if (!is_file(name, path.text)) {
    return true;
  }
  *rule = rule_file_read(path.text, error);
  return *rule != NULL;
}

Plan *run_request_plan(const RunRequest *request, Error *error) {
  cJSON *spec = read_source(request->source, error);
  Map *map = NULL;
  if (!spec || !apply_options(spec, request, error) || !read_map_file(spec, request, &map, error)) {
    cJSON_Delete(spec);
    return NULL;
  }
  Plan *plan = plan_read_finding(spec, map, &(RuleFinder){find_rule_file, request}, error);
  map_release(map);
  if (plan && request->resumes && file_exists(request->out, CHECKPOINT_FILE)) {
    plan->is_stored = plan_check_folder(plan, request->out, &(Error){0});
  }
  return plan;
}
