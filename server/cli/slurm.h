#pragma once

#include "experiments/runner.h"

// Checks the plan, then submits its shards as a job array, and a merge into the options' folder.
// `threads` may be NULL, and `sbatch_options` ends with NULL. Returns an exit status.
int slurm_submit(const Plan *plan, RunOptions options, int64_t shards, const char *threads,
                 const char *const *sbatch_options);
