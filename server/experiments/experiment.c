#include "experiments/experiment.h"

#include "codec/identifier.h"
#include "experiments/files.h"
#include "experiments/plan_folder.h"
#include "log/log.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

typedef enum { READ_PLAN, WRITE_ENTRY, REMOVE_FOLDER } FolderWork;

// An experiment's work on disk, apart from its runner's. Each has one from the start, so that none
// of it can fail for want of memory.
typedef struct FolderTask {
  Task task;
  FolderWork work;
  Experiment *experiment;
  bool busy;

  // The experiment as it was when the task was submitted.
  Entry entry;
  Account *owner;
  bool only_cancels;

  bool failed;
  Error error;
  Plan *plan;
  int64_t bytes_beside_rows;
} FolderTask;

static const Error shutting_down = {ERROR_UNAVAILABLE, "", "the daemon is shutting down"};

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
  experiment->state_on_disk = entry->state;
  count_against(experiment, account);
  return experiment;
}

static void wake_all(Waiter **waiters, const Experiment *experiment, const Error *error) {
  for (Waiter *waiter = NULL; (waiter = *waiters);) {
    *waiters = waiter->next;
    waiter->wake(waiter, experiment, error);
  }
}

static bool is_stopped(ExperimentState state) {
  return state == EXPERIMENT_CANCELLED || state == EXPERIMENT_FAILED;
}

static void fail(Experiment *experiment, const Error *error) {
  bool was_starting = experiment->starting;
  experiment->needs_plan = experiment->starting = false;
  experiment->error = *error;
  experiment->entry.state =
      experiment->state_on_disk == EXPERIMENT_CANCELLED ? EXPERIMENT_CANCELLED : EXPERIMENT_FAILED;
  if (!experiment->stored) {
    experiment->deleting = true; // it has been refused, and leaves nothing behind
    return;
  }
  if (!experiment->catalogue->stopping) {
    LOG(LOG_ERROR, "an experiment failed", "experiment", hex_of((uint64_t)experiment->id).text,
        "error", error->message);
  }
  if (was_starting && !experiment->deleting) {
    wake_all(&experiment->waiters, experiment, error);
  }
}

static void reconcile(Experiment *experiment);

static void on_progress(void *context, RunProgress progress) {
  Experiment *experiment = context;
  Entry *entry = &experiment->entry;
  entry->progress = progress;
  // A runner that was stopped may still report, though a resume has asked for the next one.
  if (entry->state == EXPERIMENT_RUNNING && !experiment->needs_plan && !experiment->deleting) {
    Error refusal;
    if (experiment->stored && !account_check(experiment->account, QUOTA_DISK, &refusal)) {
      fail(experiment, &refusal);
    } else if (experiment->starting) {
      experiment->starting = false;
      experiment->changed |= !experiment->stored || experiment->state_on_disk != EXPERIMENT_RUNNING;
    }
  }
  reconcile(experiment);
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
  if (finished) {
    entry->state = EXPERIMENT_FINISHED;
    experiment->needs_plan = experiment->starting = false;
  } else if (entry->state == EXPERIMENT_RUNNING && !experiment->needs_plan &&
             (error || experiment->starting)) {
    fail(experiment, error ? error : &shutting_down);
  }
  experiment->changed = true;
  reconcile(experiment);
}

// Takes `plan` over.
static void start_runner(Experiment *experiment, Plan *plan) {
  assert(!experiment->runner && !experiment->plan && experiment->starting);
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
  experiment->plan = plan;
  Error error = shutting_down;
  if (!catalogue->stopping) {
    experiment->runner = runner_start(catalogue->scheduler, plan, options, &error);
  }
  if (!experiment->runner) {
    drop_plan(experiment);
    fail(experiment, &error);
  }
}

static bool write_entry(FolderTask *task, const char *folder, Error *error) {
  if (is_stopped(task->entry.state)) {
    entry_count_saved(&task->entry, folder);
  }
  if (task->entry.state != EXPERIMENT_RUNNING) {
    task->entry.progress.bytes = entry_rows_bytes(folder);
  }
  task->bytes_beside_rows = entry_bytes_beside_rows(folder);
  if (entry_write(&task->entry, folder, error)) {
    return true;
  }
  return task->only_cancels && entry_mark_cancelled(folder, error);
}

// On a worker.
static Work do_folder_work(Task *base, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  FolderTask *task = CONTAINER_OF(base, FolderTask, task);
  const char *folder = task->experiment->folder;
  bool done = false;
  switch (task->work) {
  case READ_PLAN:
    task->plan = plan_read_folder(folder, error);
    done = task->plan != NULL;
    break;
  case WRITE_ENTRY:
    done = write_entry(task, folder, error);
    break;
  case REMOVE_FOLDER:
    done = entry_remove(folder, error);
    break;
  }
  return done ? WORK_DONE : WORK_FAILED;
}

static void after_reading_plan(Experiment *experiment, const FolderTask *task) {
  if (!experiment->needs_plan || experiment->deleting) {
    plan_free(task->plan);
  } else if (task->failed) {
    fail(experiment, &task->error);
  } else {
    experiment->needs_plan = false;
    start_runner(experiment, task->plan);
  }
}

// Goes back to what the disk says, so that the change can be asked for again.
static void undo_change(Experiment *experiment, const FolderTask *task) {
  set_owner(experiment, experiment->owner_on_disk);
  ExperimentState state = experiment->entry.state;
  bool was_cancelled = experiment->state_on_disk == EXPERIMENT_CANCELLED;
  if (state == (was_cancelled ? EXPERIMENT_RUNNING : EXPERIMENT_CANCELLED)) {
    fail(experiment, &task->error);
  }
  wake_all(&experiment->waiters, experiment, &task->error);
}

static void after_writing_entry(Experiment *experiment, const FolderTask *task) {
  experiment->bytes_beside_rows = task->bytes_beside_rows;
  if (task->entry.state != EXPERIMENT_RUNNING && !experiment->runner) {
    experiment->entry.progress = task->entry.progress;
  }
  if (!task->failed) {
    experiment->stored = true;
    experiment->owner_on_disk = task->owner;
    experiment->state_on_disk =
        task->entry.state == EXPERIMENT_FAILED ? EXPERIMENT_RUNNING : task->entry.state;
  } else if (!experiment->stored) {
    fail(experiment, &task->error);
  } else if (!experiment->deleting) {
    undo_change(experiment, task);
  }
}

static void after_removing_folder(Experiment *experiment, const FolderTask *task) {
  assert(!experiment->runner && !experiment->account);
  HASH_DEL(experiment->catalogue->by_id, experiment);
  const Error *of_removal = task->failed ? &task->error : NULL;
  wake_all(&experiment->waiters, NULL, experiment->stored ? of_removal : &experiment->error);
  experiment_free(experiment);
}

static void finish_folder_work(Task *base, const Error *error) {
  FolderTask *task = CONTAINER_OF(base, FolderTask, task);
  Experiment *experiment = task->experiment;
  task->busy = false;
  task->failed = error != NULL;
  switch (task->work) {
  case READ_PLAN:
    after_reading_plan(experiment, task);
    break;
  case WRITE_ENTRY:
    after_writing_entry(experiment, task);
    break;
  case REMOVE_FOLDER:
    after_removing_folder(experiment, task);
    return;
  }
  reconcile(experiment);
}

static void submit_folder_work(Experiment *experiment, FolderWork work) {
  FolderTask *task = experiment->folder_task;
  const Entry *entry = &experiment->entry;
  assert(!task->busy);
  *task = (FolderTask){
      .task = {do_folder_work, finish_folder_work, PRIORITY_CALL, entry->owner, &task->error},
      .work = work,
      .experiment = experiment,
      .busy = true,
      .entry = *entry,
      .owner = experiment->account,
      .only_cancels =
          entry->state == EXPERIMENT_CANCELLED && experiment->account == experiment->owner_on_disk,
  };
  scheduler_submit(experiment->catalogue->scheduler, &task->task);
}

// Takes the next step towards what the experiment should be, and wakes its waiters once it is that.
static void reconcile(Experiment *experiment) {
  count_against(experiment, experiment->deleting ? NULL : experiment->account);
  bool should_stop = experiment->deleting || experiment->needs_plan ||
                     experiment->entry.state != EXPERIMENT_RUNNING;
  if (experiment->runner && should_stop) {
    runner_stop(experiment->runner);
    return;
  }
  if (experiment->folder_task->busy) {
    return;
  }
  if (experiment->deleting) {
    submit_folder_work(experiment, REMOVE_FOLDER);
  } else if (experiment->needs_plan) {
    submit_folder_work(experiment, READ_PLAN);
  } else if (experiment->starting) {
    assert(experiment->runner);
  } else if (experiment->changed) {
    experiment->changed = false;
    submit_folder_work(experiment, WRITE_ENTRY);
  } else {
    assert(experiment->stored);
    wake_all(&experiment->waiters, experiment, NULL);
  }
}

static void reconcile_for(Experiment *experiment, Waiter *waiter) {
  if (waiter) {
    LL_APPEND(experiment->waiters, waiter);
  }
  reconcile(experiment);
}

void experiment_begin(Experiment *experiment, Plan *plan, Waiter *waiter) {
  experiment->starting = true;
  start_runner(experiment, plan);
  reconcile_for(experiment, waiter);
}

void experiment_load(Experiment *experiment) {
  experiment->stored = true;
  experiment->bytes_beside_rows = entry_bytes_beside_rows(experiment->folder);
  if (experiment->entry.state == EXPERIMENT_RUNNING) {
    experiment->needs_plan = experiment->starting = true;
  }
  reconcile(experiment);
}

void experiment_load_damaged(Experiment *experiment, const Error *error) {
  assert(experiment->entry.state == EXPERIMENT_FAILED);
  experiment->damaged = true;
  experiment->error = *error;
  experiment_load(experiment);
}

void experiment_cancel(Experiment *experiment, Waiter *waiter) {
  assert(!experiment->damaged);
  if (experiment->entry.state != EXPERIMENT_FINISHED) {
    experiment->entry.state = EXPERIMENT_CANCELLED;
    experiment->needs_plan = experiment->starting = false;
    experiment->changed = true;
  }
  reconcile_for(experiment, waiter);
}

bool experiment_can_resume(const Experiment *experiment) {
  return is_stopped(experiment->entry.state);
}

void experiment_resume(Experiment *experiment, Waiter *waiter) {
  assert(!experiment->damaged);
  if (experiment_can_resume(experiment)) {
    experiment->entry.state = EXPERIMENT_RUNNING;
    experiment->needs_plan = experiment->starting = true;
  }
  reconcile_for(experiment, waiter);
}

void experiment_delete(Experiment *experiment, Waiter *waiter) {
  experiment->deleting = true;
  reconcile_for(experiment, waiter);
}

void experiment_hand_over(Experiment *experiment, Account *new_owner, Waiter *waiter) {
  assert(!experiment->damaged);
  set_owner(experiment, new_owner);
  experiment->changed = true;
  reconcile_for(experiment, waiter);
}

void experiment_write_status(JsonWriter *writer, const Experiment *experiment) {
  const Entry *entry = &experiment->entry;
  json_string(json_at(writer, "experiment"), hex_of((uint64_t)experiment->id).text);
  entry_write_members(writer, entry);
  json_string(json_at(writer, "error"),
              entry->state == EXPERIMENT_FAILED ? experiment->error.message : NULL);
}
