#include "base/random.h"
#include "cli/arguments.h"
#include "cli/progress.h"
#include "cli/run_spec.h"
#include "experiments/claims.h"
#include "experiments/output.h"
#include "experiments/report.h"
#include "experiments/stdp_pairs.h"
#include "experiments/summary.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
  char *out, *trials, *seed, *threads;
  int full, overwrite;
} given;

static const struct poptOption options[] = {
    {"out", 'o', POPT_ARG_STRING, &given.out, 0,
     "The folder for the results. An interrupted run there is resumed", "DIR"},
    {"full", 0, POPT_ARG_NONE, &given.full, 0, "Use the papers' numbers of trials"},
    {"trials", 0, POPT_ARG_STRING, &given.trials, 0, "Use this many in every condition", "N"},
    {"seed", 0, POPT_ARG_STRING, &given.seed, 0, "The seed of every experiment", "S"},
    {"threads", 0, POPT_ARG_STRING, &given.threads, 0, "Threads; one a processor by default", "N"},
    {"overwrite", 0, POPT_ARG_NONE, &given.overwrite, 0, "Replace the results in the folder"},
    {0},
};

static const char *text_in(const cJSON *object, const char *key) {
  return cJSON_GetStringValue(json_member(object, key));
}

// Takes `summary` over.
static bool keep_summary(cJSON *summaries, const char *name, cJSON *summary, Error *error) {
  if (!cJSON_AddItemToObject(summaries, name, summary)) {
    cJSON_Delete(summary);
    return FAIL_NO_MEMORY(error);
  }
  return true;
}

// Each experiment has a folder of its own. Returns an exit status.
static int run_experiment(const cJSON *experiment, RunOptions run, RunRequest request,
                          cJSON *summaries) {
  request.source = text_in(experiment, "name");
  if (request.trials < 0 && !given.full) {
    request.trials = json_member(experiment, "quick_trials")->valueint;
  }
  Error error;
  Plan *plan = run_request_plan(&request, &error);
  if (!plan) {
    return report_failure(&error);
  }
  Path folder = path_in(given.out, request.source);
  run.folder = folder.text;
  bool is_done = !run.overwrite && output_is_finished(plan, folder.text, SHARD_WHOLE);
  int status = is_done ? EXIT_SUCCESS : progress_run(plan, run, request.source);
  plan_free(plan);
  if (status != EXIT_SUCCESS) {
    return status;
  }
  cJSON *summary = summary_read(folder.text, &error);
  return summary && keep_summary(summaries, request.source, summary, &error)
             ? EXIT_SUCCESS
             : report_failure(&error);
}

static void print_claims(const cJSON *papers, const cJSON *judged) {
  for (const cJSON *paper = papers->child; paper; paper = paper->next) {
    printf("\n%s, \"%s\"\n%s\n\n", text_in(paper, "authors"), text_in(paper, "title"),
           text_in(paper, "caveat"));
    for (const cJSON *claim = judged->child; claim; claim = claim->next) {
      const char *ours = text_in(json_member(claim, "ours"), "text");
      if (strcmp(text_in(claim, "paper"), text_in(paper, "paper")) == 0) {
        printf("%-29s%s\n%29stheirs: %s; ours: %s\n", text_in(claim, "verdict"),
               text_in(claim, "claim"), "", text_in(claim, "theirs"), ours ? ours : "not measured");
      }
    }
  }
  printf("\nThe report is %s/" REPORT_FILE ".\n", given.out);
}

// The report holds all that claims.json does, and the summaries too.
static bool write_verdicts(const cJSON *claims, cJSON *summaries, Error *error) {
  JsonWriter writer = {0};
  json_open_object(&writer);
  json_string(json_at(&writer, "hebbd"), HEBBD_VERSION);
  json_integer(json_at(&writer, "simulation_version"), SIMULATION_VERSION);
  json_tree(json_at(&writer, "papers"), json_member(claims, "papers"));
  bool written =
      keep_summary(summaries, STDP_PAIRS, stdp_pairs_summary(), error) &&
      claims_judge(json_at(&writer, "claims"), json_member(claims, "claims"), summaries, error);
  size_t verdicts_length = writer.length;
  json_tree(json_at(&writer, "summaries"), summaries);
  json_close_object(&writer);
  written = written && (!writer.failed || FAIL_NO_MEMORY(error)) &&
            report_write(given.out, (Piece){writer.text, writer.length}, error);
  cJSON *verdicts = NULL;
  if (written) {
    writer.text[verdicts_length++] = '}';
    verdicts = cJSON_ParseWithLength(writer.text, verdicts_length);
    written =
        (verdicts || FAIL_NO_MEMORY(error)) &&
        file_replace_json(given.out, CLAIMS_FILE, (Piece){writer.text, verdicts_length}, error);
  }
  if (written) {
    print_claims(json_member(verdicts, "papers"), json_member(verdicts, "claims"));
  }
  cJSON_Delete(verdicts);
  json_writer_free(&writer);
  return written;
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

int command_reproduce(const Invocation *invocation) {
  arguments_read(invocation, options, "--out DIR [OPTION...]", 0, 0);
  if (!given.out || !*given.out) {
    fputs("hebbd reproduce: --out must name a folder for the results\n", stderr);
    return EXIT_USAGE;
  }
  RunOptions run = {NULL, SHARD_WHOLE, given.overwrite, invocation->simd,
                    argument_threads(given.threads)};
  RunRequest request = {.trials = argument_integer("--trials", given.trials, 1, 10000000000, -1),
                        .seed = argument_integer("--seed", given.seed, 0, SEED_MAX, -1)};
  Error error = {.message = "out of memory"};
  cJSON *summaries = cJSON_CreateObject();
  cJSON *claims = summaries && claim_folder(&error) ? claims_read(&error) : NULL;
  int status = claims ? EXIT_SUCCESS : report_failure(&error);
  const cJSON *experiment = claims ? json_member(claims, "experiments")->child : NULL;
  for (; experiment && status == EXIT_SUCCESS; experiment = experiment->next) {
    status = run_experiment(experiment, run, request, summaries);
  }
  if (status == EXIT_SUCCESS && !write_verdicts(claims, summaries, &error)) {
    status = report_failure(&error);
  }
  cJSON_Delete(claims);
  cJSON_Delete(summaries);
  return status;
}
