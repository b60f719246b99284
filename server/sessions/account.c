#include "sessions/account.h"

#include "scheduler/scheduler.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#define QUOTA_WORD(name, word, ...) word,
const char *const quota_words[QUOTA_COUNT] = {QUOTAS(QUOTA_WORD)};

static Account *add(Accounts *accounts, int64_t user, Error *error) {
  Account *account = calloc(1, sizeof *account);
  if (account && models_start(&account->models, accounts->simd, 0, error)) {
    account->user = user;
    account->models.budget.whole = &accounts->memory;
    account_set_quotas(account, &accounts->quotas);
    HASH_ADD(hh, accounts->by_user, user, sizeof user, account);
    if (account->hh.tbl) {
      return account;
    }
    models_clear(&account->models);
  }
  free(account);
  (void)FAIL_NO_MEMORY(error);
  return NULL;
}

Account *accounts_find(Accounts *accounts, int64_t user) {
  assert(on_loop_thread());
  Account *account = NULL;
  HASH_FIND(hh, accounts->by_user, &user, sizeof user, account);
  while (account && account->new_owner) {
    account = account->new_owner;
  }
  return account;
}

Account *accounts_get(Accounts *accounts, int64_t user, Error *error) {
  Account *account = accounts_find(accounts, user);
  return account ? account : add(accounts, user, error);
}

void accounts_clear(Accounts *accounts) {
  Account *account = accounts->by_user;
  HASH_CLEAR(hh, accounts->by_user);
  while (account) {
    Account *next = account->hh.next;
    models_clear(&account->models);
    free(account);
    account = next;
  }
}

void accounts_note_usage(Accounts *accounts, const Usage *usage) {
  for (const UsageRow *row = usage->rows; row && row < usage->rows + usage->count; row++) {
    Error ignored; // the next reading will tell it
    Account *account = accounts_get(accounts, row->owner, &ignored);
    if (account) {
      account->store_bytes = row->bytes;
    }
  }
}

void account_set_quotas(Account *account, const Amounts *quotas) {
  account->quotas = *quotas;
  account->models.budget.limit = (size_t)quotas->of[QUOTA_MEMORY];
}

bool account_refuse(const Account *account, Quota quota, Error *error) {
#define QUOTA_COUNTED(name, word, setting, default_value, counted) counted,
  static const char *const counted[QUOTA_COUNT] = {QUOTAS(QUOTA_COUNTED)};
  return FAIL(error, ERROR_LIMIT, "",
              "the user's quota of %" PRId64 " %s is used up; free some, or ask an admin for more",
              account->quotas.of[quota] >> QUOTA_SHIFT(quota), counted[quota]);
}
