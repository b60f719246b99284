#include "experiments/catalogue.h"

#include "codec/identifier.h"
#include "experiments/checkpoint.h"
#include "experiments/entry.h"
#include "log/log.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

// Stores an entry as it was, or removes the experiment. Each has one, so that neither can fail for
// want of memory.
typedef struct Chore {
  Task task;
  Experiment *experiment;
  Entry entry;
  bool busy, removes, failed;
  Error error;
  int64_t bytes_beside_rows;
} Chore;

Path catalogue_folder_of(const Catalogue *catalogue, int64_t id) {
  return path_in(catalogue->folder, hex_of((uint64_t)id).text);
}

static void experiment_free(Experiment *experiment) {
  plan_free(experiment->plan);
  free(experiment->chore);
  free(experiment->folder);
  free(experiment);
}

static Experiment *experiment_create(Catalogue *catalogue, int64_t id) {
  Experiment *experiment = calloc(1, sizeof *experiment);
  if (!experiment) {
    return NULL;
  }
  Path folder = catalogue_folder_of(catalogue, id);
  experiment->id = id;
  experiment->catalogue = catalogue;
  experiment->folder = strdup(folder.text);
  experiment->chore = calloc(1, sizeof *experiment->chore);
  if (!experiment->folder || !experiment->chore) {
    experiment_free(experiment);
    return NULL;
  }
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
  experiment->doomed |= !experiment->stored;
  if (experiment->stored) {
    LOG(LOG_ERROR, "an experiment failed", "experiment", hex_of((uint64_t)experiment->id).text,
        "error", error->message);
  }
}

static void do_chore(Task *task, Scratch *scratch) {
  (void)scratch;
  Chore *chore = CONTAINER_OF(task, Chore, task);
  const char *folder = chore->experiment->folder;
  chore->failed = chore->removes ? !entry_remove(folder, &chore->error)
                                 : !entry_write(&chore->entry, folder, &chore->error);
  chore->bytes_beside_rows = entry_bytes_beside_rows(folder);
}

static void tend(Experiment *experiment);

static void end_chore(Task *task) {
  Chore *chore = CONTAINER_OF(task, Chore, task);
  Experiment *experiment = chore->experiment;
  chore->busy = false;
  if (chore->removes) {
    LL_DELETE(experiment->catalogue->experiments, experiment);
    const Error *of_removal = chore->failed ? &chore->error : NULL;
    wake_all(&experiment->waiters, NULL, experiment->stored ? of_removal : &experiment->error);
    experiment_free(experiment);
    return;
  }
  experiment->bytes_beside_rows = chore->bytes_beside_rows;
  if (!chore->failed) {
    experiment->stored = true;
  } else if (!experiment->stored) {
    note_failure(experiment, &chore->error);
  } else if (!experiment->doomed) {
    wake_all(&experiment->waiters, experiment, &chore->error);
  }
  tend(experiment);
}

// Takes the next step towards what the experiment should be, and wakes its waiters once it is that.
static void tend(Experiment *experiment) {
  bool should_stop = experiment->doomed || experiment->entry.state != EXPERIMENT_RUNNING;
  if (experiment->runner && should_stop) {
    runner_stop(experiment->runner);
    return;
  }
  Chore *chore = experiment->chore;
  if (chore->busy) {
    return;
  }
  if (experiment->doomed || experiment->changed) {
    Task task = {do_chore, end_chore, PRIORITY_CALL, experiment->entry.owner};
    *chore = (Chore){task, experiment, experiment->entry, true, experiment->doomed};
    experiment->changed = false;
    scheduler_submit(experiment->catalogue->scheduler, &chore->task);
  } else if (experiment->stored) {
    wake_all(&experiment->waiters, experiment, NULL);
  }
}

static void on_began(void *context, RunProgress progress) {
  Experiment *experiment = context;
  experiment->entry.progress = progress;
  experiment->changed |= !experiment->stored;
  tend(experiment);
}

static const Error shutting_down = {ERROR_UNAVAILABLE, "", "the daemon is shutting down"};

static void on_ended(void *context, RunProgress progress, bool finished, const Error *error) {
  Experiment *experiment = context;
  Entry *entry = &experiment->entry;
  experiment->runner = NULL;
  plan_free(experiment->plan);
  experiment->plan = NULL;
  entry->progress = progress.done >= entry->progress.done ? progress : entry->progress;
  bool accepted = experiment->stored || experiment->chore->busy;
  if (finished) {
    entry->state = EXPERIMENT_FINISHED;
  } else if (entry->state == EXPERIMENT_RUNNING && (error || !accepted)) {
    note_failure(experiment, error ? error : &shutting_down);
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
                        .context = experiment,
                        .began = on_began,
                        .ended = on_ended};
  experiment->runner = runner_start(catalogue->scheduler, experiment->plan, options);
  return experiment->runner || FAIL_NO_MEMORY(error);
}

static bool check_room(const Catalogue *catalogue, const Plan *plan, int64_t owner, Error *error) {
  int count = 0;
  int running = 0;
  for (const Experiment *other = catalogue->experiments; other; other = other->next) {
    count++;
    running += other->entry.owner == owner && other->runner;
  }
  if (catalogue->stopping) {
    *error = shutting_down;
    return false;
  }
  if (plan->keeps_rows && shard_trials(SHARD_WHOLE, plan) > EXPERIMENT_ROWS_MAX) {
    return FAIL(error, ERROR_LIMIT, "trials",
                "the daemon keeps at most %d rows of an experiment; set summaries_only",
                EXPERIMENT_ROWS_MAX);
  }
  if (running >= EXPERIMENTS_RUNNING_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "you have %d experiments running, which is the limit",
                running);
  }
  return count < EXPERIMENTS_MAX ||
         FAIL(error, ERROR_LIMIT, "", "the daemon holds its limit of %d experiments", count);
}

void catalogue_add(Catalogue *catalogue, Plan *plan, int64_t owner, Waiter *waiter) {
  Error error = {ERROR_LIMIT, "", "out of memory"};
  Experiment *experiment = check_room(catalogue, plan, owner, &error)
                               ? experiment_create(catalogue, identifier_next(&catalogue->last_id))
                               : NULL;
  if (!experiment) {
    plan_free(plan);
    waiter->wake(waiter, NULL, &error);
    return;
  }
  Entry *entry = &experiment->entry;
  *entry = (Entry){owner, .seed = plan->seed};
  const char *name = cJSON_GetStringValue(json_member(plan->spec, "name"));
  snprintf(entry->name, sizeof entry->name, "%s", name ? name : "");
  snprintf(entry->world, sizeof entry->world, "%s", plan->world->name);
  experiment->plan = plan;
  LL_PREPEND(catalogue->experiments, experiment);
  LL_APPEND(experiment->waiters, waiter);
  if (!start_runner(experiment, &error)) {
    note_failure(experiment, &error);
    tend(experiment);
  }
}

Experiment *catalogue_next(const Catalogue *catalogue, const Experiment *experiment) {
  Experiment *next = experiment ? experiment->next : catalogue->experiments;
  while (next && (!next->stored || next->doomed)) {
    next = next->next;
  }
  return next;
}

static void tend_for(Experiment *experiment, Waiter *waiter) {
  if (waiter) {
    LL_APPEND(experiment->waiters, waiter);
  }
  tend(experiment);
}

void catalogue_cancel(Experiment *experiment, Waiter *waiter) {
  if (experiment->entry.state != EXPERIMENT_FINISHED) {
    experiment->entry.state = EXPERIMENT_CANCELLED;
    experiment->changed = true;
  }
  tend_for(experiment, waiter);
}

void catalogue_delete(Experiment *experiment, Waiter *waiter) {
  experiment->doomed = true;
  tend_for(experiment, waiter);
}

void catalogue_fail(Experiment *experiment, const Error *error) {
  note_failure(experiment, error);
  tend(experiment);
}

void catalogue_hand_over(Experiment *experiment, int64_t heir, Waiter *waiter) {
  experiment->entry.owner = heir;
  experiment->changed = true;
  tend_for(experiment, waiter);
}

static void take_up(Experiment *experiment) {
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
}

// One damaged experiment does not keep the daemon from starting.
static bool load(void *context, const char *name, Error *error) {
  Catalogue *catalogue = context;
  uint64_t id = 0;
  hex_read(name, &id);
  catalogue->last_id = (int64_t)id;
  Experiment *experiment = experiment_create(catalogue, (int64_t)id);
  if (!experiment) {
    return FAIL_NO_MEMORY(error);
  }
  bool has_entry = file_exists(experiment->folder, ENTRY_FILE);
  // With none, a crash came while it was being made or deleted.
  bool sound = has_entry ? entry_read(&experiment->entry, experiment->folder, error)
                         : entry_remove(experiment->folder, error);
  if (!sound) {
    LOG(LOG_ERROR, "skipping an experiment", "experiment", name, "error", error->message);
  }
  if (!sound || !has_entry) {
    experiment_free(experiment);
    return true;
  }
  experiment->stored = true;
  experiment->bytes_beside_rows = entry_bytes_beside_rows(experiment->folder);
  LL_PREPEND(catalogue->experiments, experiment);
  take_up(experiment);
  return true;
}

bool catalogue_start(Catalogue *catalogue, const char *data_folder, Error *error) {
  Path folder = path_in(data_folder, CATALOGUE_FOLDER);
  catalogue->folder = strdup(folder.text);
  return catalogue->folder ? entry_folders_visit(folder.text, load, catalogue, error)
                           : FAIL_NO_MEMORY(error);
}

void catalogue_stop(Catalogue *catalogue) {
  catalogue->stopping = true;
  for (const Experiment *each = catalogue->experiments; each; each = each->next) {
    if (each->runner) {
      runner_stop(each->runner);
    }
  }
}

void catalogue_clear(Catalogue *catalogue) {
  for (Experiment *experiment = NULL; (experiment = catalogue->experiments);) {
    catalogue->experiments = experiment->next;
    experiment_free(experiment);
  }
  free(catalogue->folder);
}
