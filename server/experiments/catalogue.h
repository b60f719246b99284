// The daemon's experiments. Each has a folder like that of `hebbd run`, and goes on from there
// after a restart. For the loop thread, except where it says otherwise.
#pragma once

#include "experiments/experiment.h"
#include "experiments/files.h"

enum {
  EXPERIMENTS_MAX = 10000,
  EXPERIMENTS_RUNNING_MAX = 16,   // for each user
  EXPERIMENT_ROWS_MAX = 10000000, // past which it must keep summaries only
};

// Fill in the members up to `simd` first. It reads the disk, so call it before the loop runs.
bool catalogue_start(Catalogue *catalogue, const char *data_folder, Error *error);
// Leaves each run ready to go on, by the time that the scheduler is idle.
void catalogue_stop(Catalogue *catalogue);
// After that.
void catalogue_clear(Catalogue *catalogue);

// Takes `plan` over. The waiter wakes once it is checked and stored, or with why it was refused.
void catalogue_add(Catalogue *catalogue, Plan *plan, const Account *owner, Waiter *waiter);
// Lets a cancelled or failed experiment go on, if its owner has room. Any other stays as it is.
void catalogue_resume(Catalogue *catalogue, Experiment *experiment, Waiter *waiter);
Experiment *catalogue_find(const Catalogue *catalogue, int64_t id); // NULL if there is none
// The one after `experiment`, or the newest for NULL; NULL past the last.
Experiment *catalogue_next(const Catalogue *catalogue, const Experiment *experiment);
