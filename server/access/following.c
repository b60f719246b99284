// Keeps the directory in step with the store.
#include "access/access.h"
#include "log/log.h"

#include <stdlib.h>

static bool apply_quotas(Access *access, Error *error) {
  for (const User *user = access->changed.users; user; user = user->next) {
    Account *account = accounts_get(&access->sessions->accounts, user->id, error);
    if (!account) {
      return false;
    }
    if (user->name && account->user == user->id) { // or else it is their new owner's
      account_set_quotas(account, &user->quotas);
    }
  }
  return true;
}

static bool read_changes(Follower *follower, Store *store, Error *error) {
  Access *access = CONTAINER_OF(follower, Access, follower);
  return rows_read_changed(&access->changed, store, &access->owner,
                           &access->sessions->limits.quotas, error);
}

static bool apply_changes(Follower *follower, Error *error) {
  Access *access = CONTAINER_OF(follower, Access, follower);
  bool has_quotas = apply_quotas(access, error);
  uv_mutex_lock(&access->lock);
  bool applied = directory_apply(&access->directory, &access->changed, &access->withdrew, error);
  uv_mutex_unlock(&access->lock);
  return has_quotas && applied;
}

// Last, so that sessions which the writes handed to a new owner are known to be the new owner's.
static void report_withdrawals(Follower *follower) {
  Access *access = CONTAINER_OF(follower, Access, follower);
  if (access->withdrew) {
    access->withdrawn(access->context);
  }
}

bool access_start(Access *access, Sessions *sessions, const Token *owner, Error *error) {
  *access = (Access){sessions, token_digest(owner->text),
                     .follower = {read_changes, apply_changes, report_withdrawals}};
  sessions->disk.follower = &access->follower;
  Error ignored; // they do no harm, and a full disk must not keep the daemon from starting
  store_remove_stale_shares(sessions->disk.store, &ignored);
  if (uv_mutex_init(&access->lock) != 0) {
    return FAIL_NO_MEMORY(error);
  }
  if (!read_changes(&access->follower, sessions->disk.store, error) ||
      !apply_changes(&access->follower, error)) {
    return false;
  }
  if (!directory_user(&access->directory, OWNER)) {
    return FAIL(error, ERROR_STORAGE, "",
                "the store is damaged: it has no owner; restore a backup");
  }
  return true;
}

void access_clear(Access *access) {
  directory_clear(&access->directory);
  rows_clear(&access->changed);
  uv_mutex_destroy(&access->lock);
}

typedef struct {
  Write write;
  Thing thing;
} ShareRemoval;

static bool write_removal(Write *write, Store *store, Error *error) {
  return store_remove_shares(store, &((ShareRemoval *)write)->thing, error);
}

// Ids are not given out again, so a share that stays shows nothing.
static void end_removal(Write *write, const Error *error) {
  if (error) {
    LOG(LOG_WARNING, "cannot drop the shares of something deleted", "cause", error->message);
  }
  free(write);
}

void access_forget(Access *access, const Thing *thing) {
  ShareRemoval *removal =
      directory_shares(&access->directory, thing) ? malloc(sizeof *removal) : NULL;
  if (removal) {
    *removal =
        (ShareRemoval){{write_removal, end_removal, .deletes = true, .followed = true}, *thing};
    disk_write(&access->sessions->disk, &removal->write);
  }
}
