#include "base/random.h"
#include "claims/claims.h"
#include "claims/stdp_pairs.h"
#include "claims/wording.h"
#include "cli/arguments.h"
#include "cli/progress.h"
#include "cli/run_spec.h"
#include "cli/summaries.h"
#include "cli/vary.h"
#include "cli/verdicts.h"
#include "experiments/files.h"
#include "experiments/report.h"
#include "experiments/spec.h"
#include "json/reader.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLANS_MAX = 32, KEY_MAX = 80 };
enum { MAP_TAKEN = SETTINGS_MAX }; // among the marks of which settings some experiment took

static struct {
  char *out, *trials, *seed, *threads, *map, *vary;
  const char **settings;
  int full, overwrite;
} given;

static const struct poptOption options[] = {
    {"out", 'o', POPT_ARG_STRING, &given.out, 0,
     "The folder for the results. An interrupted run there is resumed", "DIR"},
    {"full", 0, POPT_ARG_NONE, &given.full, 0, "Use at least the papers' numbers of trials"},
    {"trials", 0, POPT_ARG_STRING, &given.trials, 0, "Use this many in every condition", "N"},
    {"seed", 0, POPT_ARG_STRING, &given.seed, 0, "The seed of every experiment", "S"},
    {"set", 0, POPT_ARG_ARGV, &given.settings, 0,
     "Change a constant, wherever no variant or axis sets it", "KEY=VALUE"},
    {"map", 0, POPT_ARG_STRING, &given.map, 0, "The map, wherever an experiment names none",
     "NAME|FILE"},
    {"vary", 0, POPT_ARG_STRING, &given.vary, 0,
     "Find what each claim rests on, by moving each constant down and up by this much", "PERCENT"},
    {"threads", 0, POPT_ARG_STRING, &given.threads, 0, "Threads; one a processor by default", "N"},
    {"overwrite", 0, POPT_ARG_NONE, &given.overwrite, 0, "Replace the results in the folder"},
    {0},
};

static const char *key_of(const char *setting, char key[KEY_MAX]) {
  snprintf(key, KEY_MAX, "%.*s", (int)strcspn(setting, "="), setting);
  return key;
}

// Whether the setting is a single value, and is the first with its key.
static bool gives_one_value(size_t index) {
  const char *setting = given.settings[index];
  for (size_t i = 0; i < index; i++) {
    if (strncmp(given.settings[i], setting, strcspn(setting, "=") + 1) == 0) {
      return false;
    }
  }
  return !strpbrk(setting, ",[");
}

// With --full it is the spec's own number, unless the verdicts need more than that.
static int64_t default_trials(const cJSON *experiment) {
  double trials = json_number(experiment, "quick_trials", 0);
  if (given.full) {
    cJSON *spec = spec_builtin(json_text(experiment, "name"), &(Error){0});
    trials = fmax(trials, json_number(spec, "trials", 0));
    cJSON_Delete(spec);
  }
  return (int64_t)trials;
}

// Gives the experiment those of the settings that it takes, and marks them in `taken`.
static Plan *plan_experiment(const cJSON *experiment, RunRequest request, bool *taken,
                             Error *error) {
  request.source = json_text(experiment, "name");
  request.summaries_only = cJSON_IsTrue(json_member(experiment, "summaries_only"));
  if (request.trials < 0) {
    request.trials = default_trials(experiment);
  }
  Plan *plain = run_request_plan(&request, error);
  if (!plain) {
    return NULL;
  }
  const char *settings[SETTINGS_MAX + 1] = {0};
  for (size_t i = 0, count = 0; given.settings && given.settings[i]; i++) {
    if (plan_takes(plain, key_of(given.settings[i], (char[KEY_MAX]){0}))) {
      settings[count++] = given.settings[i];
      taken[i] = true;
    }
  }
  request.settings = settings;
  request.map = json_member(plain->spec, "map") ? NULL : given.map;
  taken[MAP_TAKEN] |= request.map != NULL;
  if (!*settings && !request.map) {
    return plain;
  }
  plan_free(plain);
  return run_request_plan(&request, error);
}

// All are planned before any runs, so that a mistake costs no time. `plans` ends with NULL.
static bool plan_all(const cJSON *experiments, RunRequest request, Plan **plans, Error *error) {
  size_t count = 0;
  for (; given.settings && given.settings[count]; count++) {
    if (count == SETTINGS_MAX || !gives_one_value(count)) {
      return FAIL(
          error, ERROR_INVALID, "",
          "--set takes one value for each parameter here; to try several values, use hebbd run");
    }
  }
  bool taken[MAP_TAKEN + 1] = {0};
  for (const cJSON *experiment = experiments->child; experiment; experiment = experiment->next) {
    if (!(*plans++ = plan_experiment(experiment, request, taken, error))) {
      return FAIL(error, error->kind, "", "%s: %.350s", json_text(experiment, "name"),
                  error->message);
    }
  }
  if (given.map && !taken[MAP_TAKEN]) {
    return FAIL(
        error, ERROR_INVALID, "",
        "--map would change nothing, because each of these experiments has a map of its own");
  }
  for (size_t i = 0; i < count; i++) {
    if (!taken[i]) {
      return FAIL(error, ERROR_INVALID, "",
                  "--set %.80s would change nothing: these experiments lack that parameter, or set "
                  "it themselves",
                  given.settings[i]);
    }
  }
  return true;
}

static void write_changes(JsonWriter *writer) {
  json_open_list(writer);
  for (const char **setting = given.settings; setting && *setting; setting++) {
    json_string(writer, *setting);
  }
  if (given.map) {
    char change[PATH_MAX];
    snprintf(change, sizeof change, "map=%s", given.map);
    json_string(writer, change);
  }
  json_close_list(writer);
}

static void print_changes(void) {
  for (const char **setting = given.settings; setting && *setting; setting++) {
    printf("Run with %s.\n", *setting);
  }
  if (given.map) {
    printf("Run with map=%s.\n", given.map);
  }
}

typedef struct {
  const cJSON *document; // of the claims that were chosen
  Plan *const *plans;    // one for each of its experiments; ends with NULL
  cJSON *summaries;
  Judgements judgements;
} Reproduction;

// Empty unless some experiment had fewer trials than it has by default.
static Phrase describe_cut(const Reproduction *reproduction) {
  int count = 0, cut = 0;
  long long trials = 0;
  const cJSON *experiment = NULL;
  cJSON_ArrayForEach (experiment, json_member(reproduction->document, "experiments")) {
    const Plan *plan = reproduction->plans[count++];
    assert(plan);
    if (given.trials && plan->trials < json_member(experiment, "quick_trials")->valueint) {
      trials = plan->trials;
      cut++;
    }
  }
  Phrase phrase = {""};
  if (cut) {
    snprintf(phrase.text, sizeof phrase.text,
             "The trials were cut to %lld in each condition, which is fewer than usual in %d of "
             "%d experiments. So fewer claims can be settled.",
             trials, cut, count);
  }
  return phrase;
}

// Leaves its object open.
static void write_head(JsonWriter *writer, const Reproduction *reproduction) {
  json_open_object(writer);
  json_string(json_at(writer, "hebbd"), HEBBD_VERSION);
  json_integer(json_at(writer, "simulation_version"), SIMULATION_VERSION);
  write_changes(json_at(writer, "changes"));
  Phrase cut = describe_cut(reproduction);
  json_string(json_at(writer, "trials_cut"), *cut.text ? cut.text : NULL);
  json_tree(json_at(writer, "papers"), json_member(reproduction->document, "papers"));
  json_open_list(json_at(writer, "claims"));
  for (size_t i = 0; i < reproduction->judgements.count; i++) {
    judgement_write(writer, &reproduction->judgements.items[i]);
  }
  json_close_list(writer);
}

static bool print_report(const JsonWriter *data, Error *error) {
  if (data->failed) {
    return FAIL_NO_MEMORY(error);
  }
  FileDraft draft;
  if (!folder_make(given.out, 0777, error) || !draft_open(&draft, given.out, REPORT_FILE, error)) {
    return false;
  }
  report_begin(draft.stream);
  report_add(draft.stream, data->text, data->length);
  report_end(draft.stream);
  return draft_publish(&draft, error);
}

// The report holds all that claims.json does, and the summaries too.
static bool write_files(const Reproduction *reproduction, Error *error) {
  JsonWriter writer = {0};
  write_head(&writer, reproduction);
  json_tree(json_at(&writer, "summaries"), reproduction->summaries);
  json_close_object(&writer);
  bool printed = print_report(&writer, error);
  json_writer_free(&writer);
  if (!printed) {
    return false;
  }
  writer = (JsonWriter){0};
  write_head(&writer, reproduction);
  json_close_object(&writer);
  return file_replace_json(given.out, CLAIMS_FILE, &writer, error);
}

static bool judge(Reproduction *reproduction, Error *error) {
  const cJSON *claims = json_member(reproduction->document, "claims");
  if (claims_find(claims, "in", STDP_PAIRS) &&
      !summaries_add(reproduction->summaries, STDP_PAIRS, stdp_pairs_summary(), error)) {
    return false;
  }
  return claims_judge(&reproduction->judgements, claims, reproduction->summaries, error);
}

static bool claim_folder(Error *error) {
  if (given.overwrite) {
    return file_remove(given.out, CLAIMS_FILE, error) && file_remove(given.out, REPORT_FILE, error);
  }
  return (!file_exists(given.out, CLAIMS_FILE) && !file_exists(given.out, REPORT_FILE)) ||
         FAIL(error, ERROR_CONFLICT, "",
              "%s holds a report already; choose another folder, or replace it with --overwrite",
              given.out);
}

// Each experiment has a folder of its own. Returns an exit status.
static int reproduce(Reproduction *reproduction, RunOptions run, int percent) {
  for (Plan *const *plan = reproduction->plans; *plan; plan++) {
    const char *name = json_text((*plan)->spec, "name");
    Path folder = path_in(given.out, name);
    run.folder = folder.text;
    int status = summaries_add_run(reproduction->summaries, *plan, run, name);
    if (status != EXIT_SUCCESS) {
      return status;
    }
  }
  Error error;
  if (!judge(reproduction, &error)) {
    return report_failure(&error);
  }
  for (Plan *const *plan = reproduction->plans; percent && *plan; plan++) {
    Path folder = path_in(given.out, json_text((*plan)->spec, "name"));
    run.folder = folder.text;
    int status = vary_constants(*plan, run, percent, &reproduction->judgements);
    if (status != EXIT_SUCCESS) {
      return status;
    }
  }
  if (!write_files(reproduction, &error)) {
    return report_failure(&error);
  }
  print_changes();
  print_verdicts(json_member(reproduction->document, "papers"), &reproduction->judgements);
  Phrase cut = describe_cut(reproduction);
  printf("%s%s\nThe report is %s/" REPORT_FILE ".\n", cut.text, *cut.text ? "\n" : "", given.out);
  return EXIT_SUCCESS;
}

static bool prepare(cJSON *document, Operands names, RunRequest request, Plan **plans,
                    Error *error) {
  if (names.count > 0 && !claims_choose(document, names.words, error)) {
    return false;
  }
  if (!plan_all(json_member(document, "experiments"), request, plans, error)) {
    return false;
  }
  return claim_folder(error);
}

int command_reproduce(const Invocation *invocation) {
  Operands names = arguments_read(invocation, options,
                                  "[PAPER|EXPERIMENT...] --out DIR [OPTION...]", 0, SIZE_MAX);
  if (!given.out || !*given.out) {
    fputs("hebbd reproduce: --out must name a folder for the results\n", stderr);
    return EXIT_USAGE;
  }
  RunOptions run = {NULL, SHARD_WHOLE, given.overwrite, invocation->simd,
                    argument_threads(given.threads)};
  RunRequest request = {.trials = argument_integer("--trials", given.trials, 1, 10000000000, -1),
                        .seed = argument_integer("--seed", given.seed, 0, SEED_MAX, -1)};
  int percent = (int)argument_integer("--vary", given.vary, 1, 100, 0);
  Error error = {.message = "out of memory"};
  cJSON *summaries = cJSON_CreateObject();
  cJSON *document = summaries ? claims_read(&error) : NULL;
  Plan *plans[PLANS_MAX + 1] = {0};
  bool ready = document && prepare(document, names, request, plans, &error);
  Reproduction reproduction = {document, plans, summaries};
  int status = ready ? reproduce(&reproduction, run, percent) : report_failure(&error);
  judgements_clear(&reproduction.judgements);
  for (Plan **plan = plans; *plan; plan++) {
    plan_free(*plan);
  }
  cJSON_Delete(document);
  cJSON_Delete(summaries);
  return status;
}
