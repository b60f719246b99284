// What a user has in use, against their quotas. For the loop thread. An account is made when it is
// first wanted, and lasts as long as the daemon.
#pragma once

#include "scheduler/join.h"
#include "sessions/models.h"
#include "sessions/quota.h"
#include "store/usage_rows.h"

typedef struct Account {
  int64_t user;
  Amounts used; // but for memory and disk
  Amounts quotas;
  int64_t store_bytes, experiment_bytes; // which make up its disk
  Models models; // the user's own, so that every byte counts against someone

  // Lists of what is in memory. The last two have the newest first.
  struct Session *stored, *temporaries;
  struct Group *groups;

  uint64_t off_loop_until; // see loop_time.h; in the loop's milliseconds

  bool leaving;              // the user is being removed
  Join *awaits_calls;        // if any, it is told when the user's last call has ended
  struct Account *new_owner; // who has taken over their work
  UT_hash_handle hh;
} Account;

typedef struct {
  Simd simd;
  Budget memory;  // of all users together
  Amounts quotas; // that a new account starts with
  Account *by_user;
} Accounts;

// Of a user whose work was taken over, the new owner's.
Account *accounts_get(Accounts *accounts, int64_t user, Error *error);
// The same, but NULL if it has yet to be wanted.
Account *accounts_find(Accounts *accounts, int64_t user);
// Once no session is left.
void accounts_clear(Accounts *accounts);

// Takes each account's bytes in the store from a fresh reading.
void accounts_note_usage(Accounts *accounts, const Usage *usage);

void account_set_quotas(Account *account, const Amounts *quotas);
// Fails, saying which quota is met.
bool account_refuse(const Account *account, Quota quota, Error *error);

static inline int64_t account_used(const Account *account, Quota quota) {
  if (quota == QUOTA_MEMORY) {
    return (int64_t)account->models.budget.used;
  }
  if (quota == QUOTA_DISK) {
    return account->store_bytes + account->experiment_bytes;
  }
  return account->used.of[quota];
}

// Whether there is room for more.
static inline bool account_check(const Account *account, Quota quota, Error *error) {
  return account_used(account, quota) < account->quotas.of[quota] ||
         account_refuse(account, quota, error);
}
