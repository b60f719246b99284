// Runs a runner in the foreground, with a progress bar on standard error.
#pragma once

#include "experiments/runner.h"

// Returns an exit status, having reported any failure. An interrupt stops the runner so that it can
// be resumed. The options' context and callbacks are this function's to set. If it `has_sequel`,
// an interrupt too late to stop this run is reported all the same, so that the next is not begun.
int progress_run(const Plan *plan, RunOptions options, const char *label, bool has_sequel);

// The value of --threads, or every processor.
size_t argument_threads(const char *text);
