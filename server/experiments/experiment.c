#include "experiments/experiment.h"

#include "codec/identifier.h"
#include "experiments/catalogue.h"
#include "experiments/entry.h"
#include "log/log.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

// Stores an entry as it was, or removes the experiment. Each has one, so that neither can fail for
// want of memory.
typedef struct FolderTask {
  Task task;
  Experiment *experiment;
  Entry entry;
  Account *owner;
  bool busy, removes, failed;
  Error error;
  int64_t bytes_beside_rows;
} FolderTask;

void experiment_free(Experiment *experiment) {
  plan_free(experiment->plan);
  free(experiment->folder_task);
  free(experiment->folder);
  free(experiment);
}

// `account` may be NULL.
static void count_against(Experiment *experiment, Account *account) {
  if (experiment->account) {
    experiment->account->used.of[QUOTA_EXPERIMENTS]--;
    experiment->account->experiment_bytes -= experiment->bytes_counted;
  }
  experiment->account = account;
  experiment->bytes_counted = experiment->bytes_beside_rows + experiment->entry.progress.bytes;
  if (account) {
    account->used.of[QUOTA_EXPERIMENTS]++;
    account->experiment_bytes += experiment->bytes_counted;
  }
}

static void set_owner(Experiment *experiment, Account *owner) {
  experiment->entry.owner = owner->user;
  count_against(experiment, owner);
  if (experiment->runner) {
    runner_hand_over(experiment->runner, owner->user, &owner->models.budget);
  }
}

Experiment *experiment_create(Catalogue *catalogue, int64_t id, const Entry *entry) {
  Experiment *experiment = calloc(1, sizeof *experiment);
  if (!experiment) {
    return NULL;
  }
  Path folder = path_in(catalogue->folder, hex_of((uint64_t)id).text);
  experiment->id = id;
  experiment->catalogue = catalogue;
  experiment->folder = strdup(folder.text);
  experiment->folder_task = calloc(1, sizeof *experiment->folder_task);
  experiment->entry = *entry;
  Account *account = accounts_get(catalogue->accounts, entry->owner, &(Error){0});
  if (experiment->folder && experiment->folder_task && account) {
    HASH_ADD(hh, catalogue->by_id, id, sizeof id, experiment);
  }
  if (!experiment->hh.tbl) {
    experiment_free(experiment);
    return NULL;
  }
  experiment->owner_on_disk = account;
  count_against(experiment, account);
  return experiment;
}

static void wake_all(Waiter **waiters, const Experiment *experiment, const Error *error) {
  for (Waiter *waiter = NULL; (waiter = *waiters);) {
    *waiters = waiter->next;
    waiter->wake(waiter, experiment, error);
  }
}

static void note_failure(Experiment *experiment, const Error *error) {
  experiment->entry.state = EXPERIMENT_FAILED;
  experiment->error = *error;
  // One that was never stored has been refused, and leaves nothing behind.
  experiment->deleting |= !experiment->stored;
  if (experiment->stored) {
    LOG(LOG_ERROR, "an experiment failed", "experiment", hex_of((uint64_t)experiment->id).text,
        "error", error->message);
  }
}

static void update_folder(Task *task, Scratch *scratch) {
  (void)scratch;
  FolderTask *update = CONTAINER_OF(task, FolderTask, task);
  const char *folder = update->experiment->folder;
  update->failed = update->removes ? !entry_remove(folder, &update->error)
                                   : !entry_write(&update->entry, folder, &update->error);
  update->bytes_beside_rows = entry_bytes_beside_rows(folder);
}

static void tend(Experiment *experiment);

static void finish_folder_update(Task *task) {
  FolderTask *update = CONTAINER_OF(task, FolderTask, task);
  Experiment *experiment = update->experiment;
  update->busy = false;
  if (update->removes) {
    HASH_DEL(experiment->catalogue->by_id, experiment);
    const Error *of_removal = update->failed ? &update->error : NULL;
    wake_all(&experiment->waiters, NULL, experiment->stored ? of_removal : &experiment->error);
    experiment_free(experiment);
    return;
  }
  experiment->bytes_beside_rows = update->bytes_beside_rows;
  if (!update->failed) {
    experiment->stored = true;
    experiment->owner_on_disk = update->owner;
  } else if (!experiment->stored) {
    note_failure(experiment, &update->error);
  } else if (!experiment->deleting) {
    set_owner(experiment, experiment->owner_on_disk); // so that a hand-over can be asked for again
    wake_all(&experiment->waiters, experiment, &update->error);
  }
  tend(experiment);
}

// Takes the next step towards what the experiment should be, and wakes its waiters once it is that.
static void tend(Experiment *experiment) {
  count_against(experiment, experiment->deleting ? NULL : experiment->account);
  bool should_stop = experiment->deleting || experiment->entry.state != EXPERIMENT_RUNNING;
  if (experiment->runner && should_stop) {
    runner_stop(experiment->runner);
    return;
  }
  FolderTask *update = experiment->folder_task;
  if (update->busy) {
    return;
  }
  if (experiment->deleting || experiment->changed) {
    Task task = {update_folder, finish_folder_update, PRIORITY_CALL, experiment->entry.owner};
    *update = (FolderTask){task, experiment,          experiment->entry, experiment->account,
                           true, experiment->deleting};
    experiment->changed = false;
    scheduler_submit(experiment->catalogue->scheduler, &update->task);
  } else if (experiment->stored) {
    wake_all(&experiment->waiters, experiment, NULL);
  }
}

static void on_progress(void *context, RunProgress progress) {
  Experiment *experiment = context;
  Entry *entry = &experiment->entry;
  entry->progress = progress;
  experiment->changed |= !experiment->stored && !experiment->folder_task->busy;
  Error refusal;
  if (entry->state == EXPERIMENT_RUNNING && experiment->stored && experiment->account &&
      !account_check(experiment->account, QUOTA_DISK, &refusal)) {
    note_failure(experiment, &refusal);
  }
  tend(experiment);
}

static void drop_plan(Experiment *experiment) {
  plan_free(experiment->plan);
  experiment->plan = NULL;
}

static void on_ended(void *context, bool finished, const Error *error) {
  Experiment *experiment = context;
  Entry *entry = &experiment->entry;
  experiment->runner = NULL;
  drop_plan(experiment);
  bool accepted = experiment->stored || experiment->folder_task->busy;
  if (finished) {
    entry->state = EXPERIMENT_FINISHED;
  } else if (entry->state == EXPERIMENT_RUNNING && (error || !accepted)) {
    note_failure(experiment,
                 error ? error : &(Error){ERROR_UNAVAILABLE, "", "the daemon is shutting down"});
  }
  experiment->changed = true;
  tend(experiment);
}

static bool start_runner(Experiment *experiment, Error *error) {
  const Catalogue *catalogue = experiment->catalogue;
  RunOptions options = {.folder = experiment->folder,
                        .shard = SHARD_WHOLE,
                        .simd = catalogue->simd,
                        .threads = catalogue->threads,
                        .user = experiment->entry.owner,
                        .among_sessions = true,
                        .budget = &experiment->account->models.budget,
                        .context = experiment,
                        .progressed = on_progress,
                        .ended = on_ended};
  experiment->runner = runner_start(catalogue->scheduler, experiment->plan, options, error);
  if (!experiment->runner) {
    drop_plan(experiment);
  }
  return experiment->runner != NULL;
}

static void tend_for(Experiment *experiment, Waiter *waiter) {
  if (waiter) {
    LL_APPEND(experiment->waiters, waiter);
  }
  tend(experiment);
}

void experiment_begin(Experiment *experiment, Plan *plan, Waiter *waiter) {
  experiment->plan = plan;
  Error error;
  if (!start_runner(experiment, &error)) {
    note_failure(experiment, &error);
  }
  tend_for(experiment, waiter);
}

void experiment_cancel(Experiment *experiment, Waiter *waiter) {
  if (experiment->entry.state != EXPERIMENT_FINISHED) {
    experiment->entry.state = EXPERIMENT_CANCELLED;
    experiment->changed = true;
  }
  tend_for(experiment, waiter);
}

void experiment_delete(Experiment *experiment, Waiter *waiter) {
  experiment->deleting = true;
  tend_for(experiment, waiter);
}

void experiment_hand_over(Experiment *experiment, Account *heir, Waiter *waiter) {
  set_owner(experiment, heir);
  experiment->changed = true;
  tend_for(experiment, waiter);
}

void experiment_take_up(Experiment *experiment) {
  experiment->stored = true;
  experiment->bytes_beside_rows = entry_bytes_beside_rows(experiment->folder);
  Entry *entry = &experiment->entry;
  Error error;
  if (entry->state == EXPERIMENT_RUNNING && file_exists(experiment->folder, SUMMARY_FILE)) {
    entry->state = EXPERIMENT_FINISHED;
    entry->progress.done = entry->progress.total;
    entry->progress.fraction = 1;
  }
  if (entry->state == EXPERIMENT_RUNNING &&
      !((experiment->plan = plan_read_folder(experiment->folder, &error)) &&
        start_runner(experiment, &error))) {
    note_failure(experiment, &error);
  }
  tend(experiment);
}
