#include "experiments/plan_read.h"

#include "codec/identifier.h"
#include "codec/settings.h"
#include "experiments/plan_axes.h"
#include "experiments/plan_columns.h"
#include "experiments/plan_figures.h"
#include "experiments/spec.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TRIALS = 100 };

// Appended to a world's own, so that it is checked, set and swept as they are.
static const Param chain_params[] = {
    {.name = "episodes", .type = PARAM_INTEGER, .default_value = 1, .low = 1, .high = 100000},
    {0},
};

static bool read_map(Plan *plan, Map *given, Error *error) {
  const cJSON *map = json_member(plan->spec, "map");
  if (given) {
    plan->map = map_hold(given);
  } else if (cJSON_IsObject(map)) {
    plan->map = map_read_json(map, "map", error);
  } else {
    plan->map_name = map ? map->valuestring : map_builtin_name(plan->world, 0);
    plan->map = map_builtin(plan->map_name, error);
  }
  if (cJSON_IsObject(map)) { // its tree is many times the size of the map
    cJSON_DeleteItemFromObjectCaseSensitive(plan->spec, "map");
  }
  return plan->map != NULL;
}

static bool check_name(const Plan *plan, const Variant *variant, Error *error) {
  for (const char *letter = variant->name; *letter; letter++) {
    if (iscntrl((unsigned char)*letter)) {
      return FAIL(error, ERROR_INVALID, "name", "a name may not hold a tab or a line break");
    }
  }
  for (const Variant *other = plan->variants; other < variant; other++) {
    if (strcmp(other->name, variant->name) == 0) {
      return FAIL(error, ERROR_INVALID, "name",
                  "two variants are called \"%s\"; give each a name of its own", variant->name);
    }
  }
  return true;
}

static bool check_paper(const World *world, const cJSON *paper, Error *error) {
  const cJSON *rate = NULL;
  cJSON_ArrayForEach (rate, paper) {
    Suggestion suggestion = {.typed = rate->string};
    for (const char *const *outcome = world->outcomes; *outcome; outcome++) {
      suggestion_offer(&suggestion, *outcome);
    }
    if (!suggestion_is_exact(&suggestion)) {
      return FAIL(error, ERROR_INVALID, "paper", "the %s has no outcome \"%.80s\"%s", world->name,
                  rate->string, suggestion_text(&suggestion));
    }
  }
  return true;
}

// A spec that hebbd wrote lists every parameter that there was then. One that it lacks is newer,
// and takes its former value, so that the spec still gives the same trials.
static bool was_resolved(const Plan *plan, const Variant *variant) {
  enum { PARAMETERS_OF_FIRST_RELEASE = 28 };
  int listed = cJSON_GetArraySize(json_member(plan->spec, "params")) +
               cJSON_GetArraySize(json_member(plan->spec, "axes")) +
               cJSON_GetArraySize(variant->params);
  return json_member(plan->spec, "summaries_only") && json_member(plan->spec, "measures") &&
         listed >= PARAMETERS_OF_FIRST_RELEASE;
}

// `item` is an object of "variants", a word of "controllers", or NULL for the default.
static bool read_variant(Plan *plan, Variant *variant, const cJSON *item, Error *error) {
  const cJSON *object = cJSON_IsObject(item) ? item : NULL;
  const char *word = cJSON_GetStringValue(object ? json_member(object, "controller") : item);
  const Controller *controller = controller_named(plan->world, word, error);
  if (!controller || !recipe_start(&variant->recipe, plan->world, controller, plan->map, error)) {
    return false;
  }
  const char *name = json_text(object, "name");
  variant->name = name ? name : controller->name;
  variant->paper = json_member(object, "paper");
  variant->params = json_member(object, "params");
  Settings *settings = &variant->recipe.spec.settings;
  settings_add(settings, (const Param *const[]){chain_params, NULL});
  if (was_resolved(plan, variant)) {
    settings_use_former(settings);
  }
  return check_name(plan, variant, error) && check_paper(plan->world, variant->paper, error) &&
         settings_read_json(settings, variant->params, error);
}

static void list_parameters(Plan *plan, const Variant *variant) {
  for (const Variant *other = plan->variants; other < variant; other++) {
    if (other->recipe.spec.controller == variant->recipe.spec.controller) {
      return;
    }
  }
  const Settings *settings = &variant->recipe.spec.settings;
  for (const Setting *item = settings->items; item < settings->items + settings->count; item++) {
    size_t i = 0;
    while (i < plan->parameter_count &&
           strcmp(plan->parameters[i]->param->name, item->param->name) != 0) {
      i++;
    }
    if (i == plan->parameter_count && i < PARAMETERS_MAX) {
      plan->parameters[plan->parameter_count++] = item;
    }
  }
}

static bool read_variants(Plan *plan, Error *error) {
  const cJSON *list = json_member(plan->spec, "variants");
  const cJSON *controllers = json_member(plan->spec, "controllers");
  if (list && controllers) {
    return FAIL(error, ERROR_INVALID, "controllers", "give controllers or variants, not both");
  }
  list = list ? list : controllers;
  size_t count = cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : 1;
  plan->variants = calloc(count, sizeof *plan->variants);
  if (!plan->variants) {
    return FAIL_NO_MEMORY(error);
  }
  plan->variant_count = count;
  const cJSON *item = first_listed(list);
  for (size_t i = 0; i < count; i++, item = next_listed(list, item)) {
    if (!read_variant(plan, &plan->variants[i], item, error)) {
      char place[40];
      snprintf(place, sizeof place, "%s[%zu]", controllers ? "controllers" : "variants", i);
      return list && strncmp(error->field, "map", 3) != 0 && error_within(error, place);
    }
    list_parameters(plan, &plan->variants[i]);
  }
  return true;
}

// `value` is a member of the spec or of its "params".
static bool read_shared(Plan *plan, const cJSON *value, Error *error) {
  const char *name = value->string;
  if (json_member(json_member(plan->spec, "axes"), name)) {
    return FAIL(error, ERROR_INVALID, "axes", "%.80s is both set and swept; keep one", name);
  }
  for (size_t i = 0; i < plan->variant_count; i++) {
    Setting *setting = plan_shared_setting(&plan->variants[i], name);
    if (setting && !setting_read_json(setting, value, error)) {
      return false;
    }
  }
  return plan_check_taken(plan, "params", name, error);
}

static bool read_shared_params(Plan *plan, Error *error) {
  const cJSON *params = json_member(plan->spec, "params");
  const cJSON *value = NULL;
  cJSON_ArrayForEach (value, params) {
    if (!read_shared(plan, value, error)) {
      return false;
    }
  }
  const cJSON *episodes = json_member(plan->spec, "episodes");
  if (episodes && json_member(params, "episodes")) {
    return FAIL(error, ERROR_INVALID, "episodes", "episodes is set twice; keep one");
  }
  return !episodes || read_shared(plan, episodes, error);
}

static bool read_all(Plan *plan, Map *map, Error *error) {
  if (!spec_check(plan->spec, error)) {
    return false;
  }
  const cJSON *seed = json_member(plan->spec, "seed");
  const cJSON *trials = json_member(plan->spec, "trials");
  plan->seed = seed ? (uint64_t)seed->valuedouble : seed_draw();
  plan->trials = trials ? (int64_t)trials->valuedouble : DEFAULT_TRIALS;
  plan->paired = cJSON_IsTrue(json_member(plan->spec, "paired"));
  plan->summaries_only = cJSON_IsTrue(json_member(plan->spec, "summaries_only"));
  plan->keeps_rows = !plan->summaries_only || plan->paired;
  plan->world = world_named(json_text(plan->spec, "world"), error);
  if (!plan->world || !read_map(plan, map, error)) {
    return false;
  }
  if (!read_variants(plan, error) || !read_shared_params(plan, error)) {
    return false;
  }
  if (!plan_read_axes(plan, error) || !plan_find_columns(plan, error)) {
    return false;
  }
  return plan_check_figures(plan, error);
}

static size_t tree_bytes(const cJSON *tree) {
  size_t bytes = 0;
  for (const cJSON *item = tree; item; item = item->next) {
    bytes += sizeof *item + (item->string ? strlen(item->string) : 0) +
             (item->valuestring ? strlen(item->valuestring) : 0) + tree_bytes(item->child);
  }
  return bytes;
}

static size_t count_bytes(const Plan *plan) {
  size_t bytes = sizeof *plan + tree_bytes(plan->spec) + plan->map->bytes +
                 plan->variant_count * sizeof(Variant);
  for (size_t axis = 0; axis < plan->axis_count; axis++) {
    bytes += tree_bytes(plan->axes[axis].values);
    for (size_t i = 0; i < plan->variant_count; i++) {
      bytes += plan->variants[i].sweeps[axis].count * sizeof(double);
    }
  }
  for (size_t i = 0; i < plan->measure_count; i++) {
    bytes += tree_bytes(plan->measures[i].shape);
  }
  return bytes;
}

Plan *plan_read(cJSON *spec, Map *map, Error *error) {
  Plan *plan = calloc(1, sizeof *plan);
  if (!plan) {
    cJSON_Delete(spec);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  plan->spec = spec;
  if (!read_all(plan, map, error)) {
    plan_free(plan);
    return NULL;
  }
  plan->bytes = count_bytes(plan);
  return plan;
}
