#include "experiments/catalogue.h"

#include "codec/identifier.h"
#include "experiments/catalogue_folder.h"
#include "experiments/entry.h"
#include "log/log.h"
#include "store/user_rows.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool check_room_to_run(const Catalogue *catalogue, const Account *account, Error *error) {
  if (!account_check(account, QUOTA_DISK, error)) {
    return false;
  }
  if (catalogue->stopping) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "the daemon is shutting down");
  }
  int running = 0;
  for (const Experiment *other = catalogue->by_id; other; other = other->hh.next) {
    running += other->account == account && other->entry.state == EXPERIMENT_RUNNING;
  }
  if (running >= EXPERIMENTS_RUNNING_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "you have %d experiments running, which is the limit",
                running);
  }
  return true;
}

static bool check_room(const Catalogue *catalogue, const Plan *plan, const Account *account,
                       Error *error) {
  if (!account_check(account, QUOTA_EXPERIMENTS, error) ||
      !check_room_to_run(catalogue, account, error)) {
    return false;
  }
  if (plan->keeps_rows && shard_trials(SHARD_WHOLE, plan) > EXPERIMENT_ROWS_MAX) {
    return FAIL(error, ERROR_LIMIT, "trials", "the daemon keeps at most %d rows of an experiment%s",
                EXPERIMENT_ROWS_MAX,
                plan->paired ? ", and a paired experiment needs its rows even with summaries_only"
                             : "; set summaries_only");
  }
  int count = (int)HASH_COUNT(catalogue->by_id);
  if (count >= EXPERIMENTS_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "the daemon holds its limit of %d experiments", count);
  }
  return true;
}

void catalogue_add(Catalogue *catalogue, Plan *plan, const Account *owner, Waiter *waiter) {
  Entry entry = {owner->user, .seed = plan->seed};
  const char *name = json_text(plan->spec, "name");
  snprintf(entry.name, sizeof entry.name, "%s", name ? name : "");
  snprintf(entry.world, sizeof entry.world, "%s", plan->world->name);
  Error error = {ERROR_LIMIT, "", "out of memory"};
  Experiment *experiment =
      check_room(catalogue, plan, owner, &error)
          ? experiment_create(catalogue, identifier_next(&catalogue->last_id), &entry)
          : NULL;
  if (!experiment) {
    plan_free(plan);
    waiter->wake(waiter, NULL, &error);
    return;
  }
  experiment_begin(experiment, plan, waiter);
}

void catalogue_resume(Catalogue *catalogue, Experiment *experiment, Waiter *waiter) {
  Error error;
  if (experiment_can_resume(experiment) &&
      !check_room_to_run(catalogue, experiment->account, &error)) {
    waiter->wake(waiter, experiment, &error);
    return;
  }
  experiment_resume(experiment, waiter);
}

static bool is_visible(const Experiment *experiment) {
  return experiment->stored && !experiment->deleting;
}

Experiment *catalogue_find(const Catalogue *catalogue, int64_t id) {
  Experiment *experiment = NULL;
  HASH_FIND(hh, catalogue->by_id, &id, sizeof id, experiment);
  return experiment && is_visible(experiment) ? experiment : NULL;
}

Experiment *catalogue_next(const Catalogue *catalogue, const Experiment *experiment) {
  if (!catalogue->by_id) {
    return NULL;
  }
  const UT_hash_table *table = catalogue->by_id->hh.tbl;
  Experiment *next = experiment ? experiment->hh.prev : ELMT_FROM_HH(table, table->tail);
  while (next && !is_visible(next)) {
    next = next->hh.prev;
  }
  return next;
}

// One damaged experiment does not keep the daemon from starting.
static bool load(void *context, const char *name, Error *error) {
  Catalogue *catalogue = context;
  uint64_t id = 0;
  hex_read(name, &id);
  catalogue->last_id = (int64_t)id;
  Path folder = path_in(catalogue->folder, name);
  Error damage;
  if (!file_exists(folder.text, ENTRY_FILE)) {
    // A crash came while it was being made or deleted.
    if (!entry_remove(folder.text, &damage)) {
      LOG(LOG_ERROR, "skipping an experiment", "experiment", name, "error", damage.message);
    }
    return true;
  }
  Entry entry;
  bool whole = entry_read(&entry, folder.text, &damage);
  if (!whole) {
    LOG(LOG_ERROR, "an experiment is damaged", "experiment", name, "error", damage.message);
    // Nothing says whose it is, so it is left to the daemon's owner to delete.
    entry = (Entry){.owner = OWNER, .state = EXPERIMENT_FAILED};
  }
  Experiment *experiment = experiment_create(catalogue, (int64_t)id, &entry);
  if (!experiment) {
    return FAIL_NO_MEMORY(error);
  }
  if (whole) {
    experiment_load(experiment);
  } else {
    experiment_load_damaged(experiment, &damage);
  }
  return true;
}

bool catalogue_start(Catalogue *catalogue, const char *data_folder, Error *error) {
  Path folder = path_in(data_folder, CATALOGUE_FOLDER);
  catalogue->folder = strdup(folder.text);
  return catalogue->folder ? catalogue_visit_folders(folder.text, load, catalogue, error)
                           : FAIL_NO_MEMORY(error);
}

void catalogue_stop(Catalogue *catalogue) {
  catalogue->stopping = true;
  for (const Experiment *each = catalogue->by_id; each; each = each->hh.next) {
    if (each->runner) {
      runner_stop(each->runner);
    }
  }
}

void catalogue_clear(Catalogue *catalogue) {
  Experiment *experiment = catalogue->by_id;
  HASH_CLEAR(hh, catalogue->by_id);
  for (Experiment *next = NULL; experiment; experiment = next) {
    next = experiment->hh.next;
    experiment_free(experiment);
  }
  readers_clear(&catalogue->readers);
  free(catalogue->folder);
}
