#include "base/random.h"
#include "cli/arguments.h"
#include "cli/map.h"
#include "cli/progress.h"
#include "cli/run_spec.h"
#include "cli/run_table.h"
#include "cli/slurm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHARDS_MAX = 100000 };

static struct {
  RunRequest request;
  char *trials, *seed, *threads, *shard, *slurm;
  int overwrite;
} given;

static const struct poptOption options[] = {
    {"out", 'o', POPT_ARG_STRING, &given.request.out, 0,
     "The folder for the results. An interrupted run there is resumed", "DIR"},
    {"trials", 0, POPT_ARG_STRING, &given.trials, 0, "Trials in each condition", "N"},
    {"seed", 0, POPT_ARG_STRING, &given.seed, 0, "The experiment's seed", "S"},
    {"set", 0, POPT_ARG_ARGV, &given.request.settings, 0,
     "Set a parameter, or sweep it over values with commas between them", "KEY=VALUE"},
    {"map", 0, POPT_ARG_STRING, &given.request.map, 0, "The map", "NAME|FILE"},
    {"column", 0, POPT_ARG_ARGV, &given.request.columns, 0, COLUMN_OPTION_HELP, "NAME=TITLE"},
    {"summaries-only", 0, POPT_ARG_NONE, &given.request.summaries_only, 0, "Write no trials.csv"},
    {"paired", 0, POPT_ARG_NONE, &given.request.paired, 0,
     "Give every variant the same seeds, and report its difference from the first"},
    {"overwrite", 0, POPT_ARG_NONE, &given.overwrite, 0, "Replace the results in the folder"},
    {"threads", 0, POPT_ARG_STRING, &given.threads, 0, "Threads; one a processor by default", "N"},
    {"shard", 0, POPT_ARG_STRING, &given.shard, 0, "Run part I of N, counting from 0", "I/N"},
    {"slurm", 0, POPT_ARG_STRING, &given.slurm, 0,
     "Submit N shards and their merge to Slurm. Options after -- go to sbatch", "N"},
    {0},
};

static int refuse(const char *message) {
  fprintf(stderr, "hebbd run: %s; see hebbd run --help\n", message);
  return EXIT_USAGE;
}

static Shard read_shard(char *text) {
  if (!text) {
    return SHARD_WHOLE;
  }
  char *slash = strchr(text, '/');
  if (!slash) {
    exit(refuse("--shard takes I/N, such as 0/4"));
  }
  *slash = '\0';
  int64_t count = argument_integer("N of --shard I/N", slash + 1, 1, SHARDS_MAX, 1);
  return (Shard){argument_integer("I of --shard I/N", text, 0, count - 1, 0), count};
}

int command_run(const Invocation *invocation) {
  Operands operands =
      arguments_read(invocation, options, "NAME|FILE --out DIR [OPTION...]", 0, SIZE_MAX);
  if (operands.count == 0) {
    return refuse("name a world, a spec file, or an experiment that hebbd spec lists");
  }
  RunRequest *request = &given.request;
  if (!request->out || !*request->out) {
    return refuse("--out must name a folder for the results");
  }
  if (given.slurm && given.shard) {
    return refuse("--slurm makes the shards itself, so leave out --shard");
  }
  if (!given.slurm && operands.count > 1) {
    return refuse("give only one experiment");
  }
  RunOptions run = {request->out, read_shard(given.shard), given.overwrite, invocation->simd,
                    argument_threads(given.threads)};
  int64_t tasks = argument_integer("--slurm", given.slurm, 1, SHARDS_MAX, 0);
  request->source = operands.words[0];
  request->trials = argument_integer("--trials", given.trials, 1, 10000000000, -1);
  request->seed = argument_integer("--seed", given.seed, 0, SEED_MAX, -1);
  request->resumes = !given.overwrite;
  request->needs_seed = run.shard.count > 1;

  Error error;
  Plan *plan = run_request_plan(request, &error);
  if (!plan) {
    return report_failure(&error);
  }
  int status = tasks ? slurm_submit(plan, run, tasks, given.threads, operands.words + 1)
                     : progress_run(plan, run, "Trials", false);
  if (status == EXIT_SUCCESS && !tasks) {
    status = print_results(plan, request->out);
  }
  plan_free(plan);
  return status;
}
