#include "cli/vary.h"

#include "claims/claims.h"
#include "cli/arguments.h"
#include "cli/summaries.h"
#include "experiments/condition.h"
#include "experiments/files.h"
#include "experiments/plan_read.h"
#include "experiments/spec.h"
#include "json/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Plan *plan;
  RunOptions run;
  Judgements *judgements;
  int status; // nothing more is tried once this is a failure
} Search;

static bool can_run(const Plan *plan, Simd simd, Error *error) {
  for (size_t i = 0; i < plan->condition_count; i++) {
    Condition condition;
    plan_condition(plan, i, &condition);
    Model *model = condition_model(plan, &condition, simd, error);
    if (!model) {
      return false;
    }
    plan->world->model_destroy(model);
  }
  return true;
}

// Takes `value` over.
static Plan *plan_changed(const Plan *plan, const char *key, cJSON *value, Error *error) {
  cJSON *spec = cJSON_Duplicate(plan->spec, true);
  if (!spec) {
    cJSON_Delete(value);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  bool changed = strcmp(key, "map") == 0 ? spec_replace(spec, key, value, error)
                                         : spec_set_parameter(spec, key, value, error);
  if (!changed || !spec_replace(spec, "summaries_only", cJSON_CreateTrue(), error)) {
    cJSON_Delete(spec);
    return NULL;
  }
  return plan_read(spec, plan->map_name ? NULL : plan->map, error);
}

static bool is_judged_by(const Judgement *judgement, const Plan *plan) {
  return json_has_text(judgement->claim, "in", json_text(plan->spec, "name"));
}

static bool judge_again(const Search *search, const cJSON *summaries, const char *change,
                        Error *error) {
  for (size_t i = 0; i < search->judgements->count; i++) {
    Judgement *judgement = &search->judgements->items[i];
    if (is_judged_by(judgement, search->plan) &&
        !judgement_try_change(judgement, summaries, change, error)) {
      return false;
    }
  }
  return true;
}

// Takes `value` over. One that cannot run, as when it crashes the autopilot, is passed over.
static void try_value(Search *search, const char *key, const char *text, cJSON *value) {
  char change[160];
  snprintf(change, sizeof change, "%s=%s", key, text);
  Error error = {.message = "out of memory"};
  Plan *plan = plan_changed(search->plan, key, value, &error);
  if (!plan || !can_run(plan, search->run.simd, &error)) {
    fprintf(stderr, "Passing over %s: %s\n", change, error.message);
  } else if (search->status == EXIT_SUCCESS) {
    Path folder = path_in(path_in(search->run.folder, "varied").text, change);
    RunOptions run = search->run;
    run.folder = folder.text;
    cJSON *summaries = cJSON_CreateObject();
    search->status = summaries_add_run(summaries, plan, run, change);
    // Each report would hold another copy of its script, and nobody reads fifty.
    if (search->status == EXIT_SUCCESS && !(file_remove(folder.text, REPORT_FILE, &error) &&
                                            judge_again(search, summaries, change, &error))) {
      search->status = report_failure(&error);
    }
    cJSON_Delete(summaries);
  }
  plan_free(plan);
}

static void try_word(Search *search, const char *key, const char *word) {
  try_value(search, key, word, cJSON_CreateString(word));
}

static void try_number(Search *search, const Setting *setting, double factor) {
  double value = fmin(fmax(setting->value * factor, setting->param->low), setting->param->high);
  value = setting->param->type == PARAM_INTEGER ? round(value) : value;
  char text[32];
  snprintf(text, sizeof text, "%g", value);
  if ((float)value != (float)setting->value) {
    try_value(search, setting->param->name, text, cJSON_CreateNumber(strtod(text, NULL)));
  }
}

static void try_others(Search *search, const Setting *setting, int percent) {
  const Param *param = setting->param;
  if (param->type == PARAM_BOOLEAN) {
    bool other = setting->value == 0;
    try_value(search, param->name, other ? "true" : "false", cJSON_CreateBool(other));
  } else if (param->type == PARAM_CHOICE) {
    for (size_t i = 0; param->choices[i]; i++) {
      if (i != (size_t)setting->value) {
        try_word(search, param->name, param->choices[i]);
      }
    }
  } else if (param->type != PARAM_SEED && !(param->optional && setting->value == PARAM_UNSET)) {
    try_number(search, setting, 1 - percent / 100.0);
    try_number(search, setting, 1 + percent / 100.0);
  }
}

int vary_constants(const Plan *plan, RunOptions run, int percent, Judgements *judgements) {
  for (size_t i = 0; i < judgements->count; i++) {
    judgements->items[i].was_varied |= is_judged_by(&judgements->items[i], plan);
  }
  Search search = {plan, run, judgements, EXIT_SUCCESS};
  if (plan->map_name && strcmp(plan->map_name, CLAIMS_PICKED_MAP) == 0) {
    try_word(&search, "map", "generated");
  }
  for (size_t i = 0; i < plan->parameter_count && search.status == EXIT_SUCCESS; i++) {
    const Setting *setting = plan->parameters[i];
    if (setting->param->source != SOURCE_PAPER && plan_takes(plan, setting->param->name)) {
      try_others(&search, setting, percent);
    }
  }
  return search.status;
}
