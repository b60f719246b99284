#include "experiments/merge.h"
#include "cli/arguments.h"
#include "cli/run_table.h"

#include <stdio.h>

static char *out;
static int overwrite;

static const struct poptOption options[] = {
    {"out", 'o', POPT_ARG_STRING, &out, 0, "The folder for the joined results", "DIR"},
    {"overwrite", 0, POPT_ARG_NONE, &overwrite, 0, "Replace the results in that folder"},
    {0},
};

int command_merge(const Invocation *invocation) {
  Operands shards = arguments_read(invocation, options, "DIR... --out DIR", 1, SIZE_MAX);
  if (!out || !*out) {
    fputs("hebbd merge: --out must name a folder for the results\n", stderr);
    return EXIT_USAGE;
  }
  Error error;
  Plan *plan = shards_merge(shards.words, shards.count, out, overwrite, invocation->simd, &error);
  int status = plan ? print_results(plan, out) : report_failure(&error);
  plan_free(plan);
  return status;
}
