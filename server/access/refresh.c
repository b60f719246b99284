// Keeps the directory in step with the store.
#include "access/access.h"
#include "log/log.h"

#include <utlist.h>

static bool apply_quotas(Access *access, Error *error) {
  for (const User *user = access->changed.users; user; user = user->next) {
    Account *account = accounts_get(&access->sessions->accounts, user->id, error);
    if (!account) {
      return false;
    }
    if (user->name && account->user == user->id) { // or else it is their heir's
      account_set_quotas(account, &user->quotas);
    }
  }
  return true;
}

static bool apply_changes(Access *access, bool *withdrew, Error *error) {
  bool has_quotas = apply_quotas(access, error);
  uv_mutex_lock(&access->lock);
  bool applied = directory_apply(&access->directory, &access->changed, withdrew, error);
  uv_mutex_unlock(&access->lock);
  return has_quotas && applied;
}

static bool read_changes(Write *write, Store *store, Error *error) {
  Access *access = CONTAINER_OF(write, Access, reading);
  rows_clear(&access->changed); // of a reading that was rolled back
  return rows_read_changed(&access->changed, store, &access->owner,
                           &access->sessions->limits.quotas, error);
}

static void start_reading(Access *access) {
  access->served = access->waiting;
  access->waiting = NULL;
  if (access->served) {
    disk_write(&access->sessions->disk, &access->reading);
  }
}

static void take_changes(Write *write, const Error *error) {
  Access *access = CONTAINER_OF(write, Access, reading);
  Error refusal;
  bool withdrew = false;
  if (!error && !apply_changes(access, &withdrew, &refusal)) {
    error = &refusal;
  }
  if (withdrew) {
    access->withdrawn(access->context);
  }
  AccessWaiter *waiter = NULL;
  AccessWaiter *next = NULL;
  DL_FOREACH_SAFE (access->served, waiter, next) {
    waiter->wake(waiter, error);
  }
  start_reading(access);
}

void access_refresh(Access *access, AccessWaiter *waiter) {
  DL_APPEND(access->waiting, waiter);
  if (!access->served) {
    start_reading(access);
  }
}

bool access_start(Access *access, Sessions *sessions, const Token *owner, Error *error) {
  *access = (Access){sessions, token_digest(owner->text),
                     .reading = {read_changes, take_changes, .deletes = true}};
  Error ignored; // they do no harm, and a full disk must not keep the daemon from starting
  store_remove_stale_shares(sessions->disk.store, &ignored);
  if (uv_mutex_init(&access->lock) != 0) {
    return FAIL_NO_MEMORY(error);
  }
  return read_changes(&access->reading, sessions->disk.store, error) &&
         apply_changes(access, &(bool){false}, error) &&
         (directory_user(&access->directory, OWNER) ||
          FAIL(error, ERROR_STORAGE, "", "the store has lost its owner"));
}

void access_clear(Access *access) {
  directory_clear(&access->directory);
  rows_clear(&access->changed);
  uv_mutex_destroy(&access->lock);
}

typedef struct {
  Write write;
  AccessWaiter waiter;
  Access *access;
  Thing thing;
} Forgetting;

static bool write_forgetting(Write *write, Store *store, Error *error) {
  return store_remove_shares(store, &((Forgetting *)write)->thing, SHARED_IN_ANY_WAY, error);
}

// Ids are not given out again, so a share that stays shows nothing.
static void end_forgetting(AccessWaiter *waiter, const Error *error) {
  if (error) {
    LOG(LOG_WARNING, "cannot drop the shares of something deleted", "cause", error->message);
  }
  free(CONTAINER_OF(waiter, Forgetting, waiter));
}

static void after_forgetting(Write *write, const Error *error) {
  Forgetting *forgetting = (Forgetting *)write;
  if (error) {
    end_forgetting(&forgetting->waiter, error);
  } else {
    access_refresh(forgetting->access, &forgetting->waiter);
  }
}

void access_forget(Access *access, const Thing *thing) {
  Forgetting *forgetting =
      directory_shares(&access->directory, thing) ? malloc(sizeof *forgetting) : NULL;
  if (forgetting) {
    *forgetting = (Forgetting){
        {write_forgetting, after_forgetting, .deletes = true}, {end_forgetting}, access, *thing};
    disk_write(&access->sessions->disk, &forgetting->write);
  }
}
