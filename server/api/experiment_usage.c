// Experiments live in folders of their own, so their part in users' quotas is counted here.
#include "api/experiment.h"

enum { REVIEW_MILLISECONDS = 500 };

static Account *account_of(Api *api, const Experiment *experiment) {
  Error ignored; // it is counted next time
  return accounts_get(&api->sessions->accounts, experiment->entry.owner, &ignored);
}

void api_count_experiments(Api *api) {
  for (Account *account = api->sessions->accounts.by_user; account; account = account->hh.next) {
    account->used.of[QUOTA_EXPERIMENTS] = account->experiment_bytes = 0;
  }
  for (const Experiment *each = api->catalogue->experiments; each; each = each->next) {
    Account *account = each->doomed ? NULL : account_of(api, each);
    if (account) {
      account->used.of[QUOTA_EXPERIMENTS]++;
      account->experiment_bytes += experiment_bytes(each);
    }
  }
}

static void stop_those_over_quota(uv_timer_t *timer) {
  Api *api = CONTAINER_OF(timer, Api, experiment_review);
  if (api->sessions->stopping) {
    return;
  }
  api_count_experiments(api);
  for (Experiment *each = NULL; (each = catalogue_next(api->catalogue, each));) {
    const Account *account = each->entry.state == EXPERIMENT_RUNNING ? account_of(api, each) : NULL;
    Error refusal;
    if (account && !account_check(account, QUOTA_DISK, &refusal)) {
      catalogue_fail(each, &refusal);
    }
  }
}

void experiment_usage_start(Api *api) {
  api_count_experiments(api);
  uv_timer_init(api->sessions->loop, &api->experiment_review);
  uv_timer_start(&api->experiment_review, stop_those_over_quota, REVIEW_MILLISECONDS,
                 REVIEW_MILLISECONDS);
  uv_unref((uv_handle_t *)&api->experiment_review);
}
