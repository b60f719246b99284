#include "experiments/plan_read.h"

#include "codec/identifier.h"
#include "codec/listed.h"
#include "codec/settings.h"
#include "experiments/plan_axes.h"
#include "experiments/plan_columns.h"
#include "experiments/plan_figures.h"
#include "experiments/plan_schedule.h"
#include "experiments/spec.h"
#include "sessions/column_names.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <assert.h>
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

// A spec that hebbd wrote lists every parameter of its release. A parameter that it lacks is newer,
// and must take its former value, so that the spec still gives the same trials. The format has no
// mark of who wrote it, so such a spec is known by having all that plan_write_spec always writes.
static bool is_written_by_hebbd(const Plan *plan, const cJSON *variant) {
  enum { FEWEST_PARAMETERS_OF_ANY_RELEASE = 28 };
  static const char *const members[] = {"trials", "seed",   "summaries_only",
                                        "axes",   "params", "measures"};
  for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
    if (!json_member(plan->spec, members[i])) {
      return false;
    }
  }
  const cJSON *own_params = json_member(variant, "params");
  if (!own_params || !json_member(variant, "name") || !json_member(variant, "controller")) {
    return false;
  }
  int listed = cJSON_GetArraySize(json_member(plan->spec, "params")) +
               cJSON_GetArraySize(json_member(plan->spec, "axes")) + cJSON_GetArraySize(own_params);
  return listed >= FEWEST_PARAMETERS_OF_ANY_RELEASE;
}

// `controller` is NULL for the default.
static bool start_recipe(const Plan *plan, Recipe *recipe, const cJSON *controller,
                         const RuleFinder *rules, Error *error) {
  const char *word = cJSON_GetStringValue(controller);
  cJSON *found = NULL;
  bool is_unknown =
      word && !library_rule_source(word) && !controller_named(plan->world, word, error);
  if (rules && is_unknown && !rules->find(rules->context, word, &found, error)) {
    return false;
  }
  bool started =
      recipe_start_json(recipe, plan->world, found ? found : controller, plan->map, error);
  if (!started && found) {
    error_prefix(error, word);
  }
  cJSON_Delete(found);
  return started;
}

static bool add_chain_params(Settings *settings, Error *error) {
  if (settings_find(settings, "episodes")) {
    return FAIL(
        error, ERROR_INVALID, "controller",
        "an experiment has a parameter episodes already; give the rule's parameter another name");
  }
  if (settings->count == SETTINGS_MAX) {
    return FAIL(error, ERROR_LIMIT, "controller",
                "the rule has one parameter too many to run in an experiment");
  }
  settings_add(settings, (const Param *const[]){chain_params, NULL});
  return true;
}

// `object` is an item of "variants", or NULL.
static bool read_variant(Plan *plan, Variant *variant, const cJSON *object, const cJSON *controller,
                         const RuleFinder *rules, Error *error) {
  if (!start_recipe(plan, &variant->recipe, controller, rules, error)) {
    return false;
  }
  const char *name = json_text(object, "name");
  variant->name = name ? name : variant->recipe.spec.controller->name;
  variant->other_name = name ? NULL : cJSON_GetStringValue(controller);
  variant->paper = json_member(object, "paper");
  variant->params = json_member(object, "params");
  variant->schedule = json_member(object, "schedule");
  Settings *settings = &variant->recipe.spec.settings;
  if (!add_chain_params(settings, error) || !check_paper(plan->world, variant->paper, error)) {
    return false;
  }
  if (is_written_by_hebbd(plan, object)) {
    settings_use_former(settings);
  } else if (!check_column_names(&variant->recipe.spec, error)) {
    return false;
  }
  return settings_read_json(settings, variant->params, error);
}

// Edited copies of a rule often keep its class's name. They go by their files' or stored names.
static void rename_namesakes(Plan *plan) {
  for (size_t i = 0; i < plan->variant_count; i++) {
    Variant *variant = &plan->variants[i];
    for (size_t j = 0; variant->other_name && j < plan->variant_count; j++) {
      const Variant *other = &plan->variants[j];
      const char *class_name = other->recipe.spec.controller->name;
      bool goes_by_class = other->other_name || other->name == class_name;
      if (j != i && goes_by_class && strcmp(class_name, variant->name) == 0) {
        variant->name = variant->other_name;
      }
    }
  }
}

static bool check_name(const Plan *plan, const Variant *variant, Error *error) {
  assert(variant->name);
  enum { NAME_LETTERS_MAX = 100 }; // as the schema has it for a name that is given
  if (variant->name == variant->other_name && strlen(variant->name) > NAME_LETTERS_MAX) {
    return FAIL(error, ERROR_INVALID, "name", "two rules are called %s; give each variant a name",
                variant->recipe.spec.controller->name);
  }
  for (const char *letter = variant->name; *letter; letter++) {
    if (iscntrl((unsigned char)*letter)) {
      return FAIL(error, ERROR_INVALID, "name", "a name may not contain a tab or a line break");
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

static bool is_listed(const Plan *plan, const char *name) {
  for (size_t i = 0; i < plan->parameter_count; i++) {
    if (strcmp(plan->parameters[i]->param->name, name) == 0) {
      return true;
    }
  }
  return false;
}

static bool list_parameters(Plan *plan, const Variant *variant, Error *error) {
  for (const Variant *other = plan->variants; other < variant; other++) {
    if (have_same_controller(&other->recipe.spec, &variant->recipe.spec)) {
      return true;
    }
  }
  const Settings *settings = &variant->recipe.spec.settings;
  for (const Setting *item = settings->items; item < settings->items + settings->count; item++) {
    if (is_listed(plan, item->param->name)) {
      continue;
    }
    if (plan->parameter_count == PARAMETERS_MAX) {
      return FAIL(error, ERROR_LIMIT, "controller",
                  "the variants have more than the limit of %d different parameters",
                  PARAMETERS_MAX);
    }
    plan->parameters[plan->parameter_count++] = item;
  }
  return true;
}

static bool read_variants(Plan *plan, const RuleFinder *rules, Error *error) {
  const cJSON *variants = json_member(plan->spec, "variants");
  const cJSON *controllers = json_member(plan->spec, "controllers");
  if (variants && controllers) {
    return FAIL(error, ERROR_INVALID, "controllers", "give controllers or variants, not both");
  }
  const cJSON *list = variants ? variants : controllers;
  size_t count = list ? listed_count(list) : 1; // with no list, the default controller
  plan->variants = calloc(count, sizeof *plan->variants);
  if (!plan->variants) {
    return FAIL_NO_MEMORY(error);
  }
  plan->variant_count = count;
  const cJSON *item = first_listed(list);
  for (size_t i = 0; i < count; i++, item = next_listed(list, item)) {
    const cJSON *object = variants ? item : NULL;
    const cJSON *controller = variants ? json_member(item, "controller") : item;
    if (!read_variant(plan, &plan->variants[i], object, controller, rules, error)) {
      return error_in_variant(error, plan, i);
    }
  }
  rename_namesakes(plan);
  for (size_t i = 0; i < count; i++) {
    const Variant *variant = &plan->variants[i];
    if (!check_name(plan, variant, error) || !list_parameters(plan, variant, error)) {
      return error_in_variant(error, plan, i);
    }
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
    Settings *settings = &plan->variants[i].recipe.spec.settings;
    Setting *setting = plan_shared_setting(&plan->variants[i], name);
    if (setting && !settings_choose_json(settings, setting, value, error)) {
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

static bool check_params_suit_map(const Plan *plan, Error *error) {
  for (const Variant *variant = plan->variants; variant < plan->variants + plan->variant_count;
       variant++) {
    const Spec *spec = &variant->recipe.spec;
    if (!check_settings_suit_map(spec, NULL, error)) {
      return false;
    }
    for (const Sweep *sweep = variant->sweeps; sweep < variant->sweeps + plan->axis_count;
         sweep++) {
      if (sweep->count > 0 && !check_param_suits_map(spec, sweep->param, error)) {
        return false;
      }
    }
  }
  return true;
}

static bool read_all(Plan *plan, Map *map, const RuleFinder *rules, Error *error) {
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
  bool names_map = map || json_member(plan->spec, "map");
  plan->world = world_named(json_text(plan->spec, "world"), error);
  if (!plan->world || !read_map(plan, map, error)) {
    return false;
  }
  if (!read_variants(plan, rules, error) || !read_shared_params(plan, error)) {
    return false;
  }
  if (!plan_read_schedules(plan, error) || !plan_read_axes(plan, error)) {
    return false;
  }
  if (!names_map && !check_params_suit_map(plan, error)) {
    return false;
  }
  return plan_find_columns(plan, error) && plan_check_figures(plan, error);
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
  for (size_t i = 0; i < plan->variant_count; i++) {
    const SharedRule *rule = plan->variants[i].recipe.spec.rule;
    bytes += rule ? rule->bytes : 0;
    bytes += plan->variants[i].recipe.spec.schedule ? sizeof(Schedule) : 0;
  }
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
  return plan_read_finding(spec, map, NULL, error);
}

Plan *plan_read_finding(cJSON *spec, Map *map, const RuleFinder *rules, Error *error) {
  Plan *plan = calloc(1, sizeof *plan);
  if (!plan) {
    cJSON_Delete(spec);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  plan->spec = spec;
  if (!read_all(plan, map, rules, error)) {
    plan_free(plan);
    return NULL;
  }
  plan->bytes = count_bytes(plan);
  return plan;
}
