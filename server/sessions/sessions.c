#include "sessions/sessions.h"

#include "codec/identifier.h"
#include "log/log.h"
#include "sessions/internal.h"

#include <utlist.h>

static Session *add_absent(Sessions *all, int64_t id, Error *error) {
  if (sessions_is_pending(all, id)) {
    error_set(error, ERROR_NOT_FOUND, "session", "there is no session \"%s\"",
              hex_of((uint64_t)id).text);
    return NULL;
  }
  Session *session = session_allocate(all, false, error);
  if (session) {
    session->row.id = id;
    if (!sessions_add_by_id(all, session, error)) {
      session_free(session);
      return NULL;
    }
  }
  return session;
}

static Session *find_or_add(Sessions *all, int64_t id, Error *error) {
  if (!sessions_check_open(all, error)) {
    return NULL;
  }
  Session *session = sessions_find(all, id);
  return session ? session : add_absent(all, id, error);
}

void sessions_submit(Sessions *all, int64_t id, Presence *presence, Job *job) {
  Session *session = find_or_add(all, id, &job->error);
  bool is_row_known = session && session->account;
  if (!session || (is_row_known && !job_may_begin(job, &session->row))) {
    job->end(job, &job->error);
    return;
  }
  bool is_connected = session->presence && !session->presence->ended;
  bool is_owner = presence && job->user == session->row.owner;
  if (session->temporary && !is_connected && is_owner) {
    presence_release(session->presence);
    session->presence = presence_hold(presence);
  }
  session_submit(session, job);
}

static void hand_over_list(Session *const *list, Account *new_owner, Session **new_list) {
  Session *older = *new_list;
  for (Session *session = NULL; (session = *list);) {
    session_leave_owners_list(session);
    session->account = new_owner;
    session->row.owner = new_owner->user;
    while (session->temporary && older && older->row.id > session->row.id) {
      older = older->owners_next;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `older` is in this list
    DL_PREPEND_ELEM2(*new_list, older, session, owners_prev, owners_next);
  }
}

void sessions_hand_over(Account *account, Account *new_owner) {
  hand_over_list(&account->stored, new_owner, &new_owner->stored);
  hand_over_list(&account->temporaries, new_owner, &new_owner->temporaries);
  groups_hand_over(account, new_owner);
  static const Quota counted[] = {QUOTA_SESSIONS, QUOTA_RUNNING, QUOTA_GROUPS};
  for (size_t i = 0; i < sizeof counted / sizeof *counted; i++) {
    new_owner->used.of[counted[i]] += account->used.of[counted[i]];
  }
  account->new_owner = new_owner;
}

static void end_resuming(Job *job, const Error *error) {
  if (error && job->session) {
    LOG(LOG_ERROR, "cannot resume a running session", "session",
        hex_of((uint64_t)job->session->row.id).text, "cause", error->message);
  }
  free(job);
}

// A session that was running goes on as soon as it is loaded.
static void resume_running(Sessions *all) {
  Error error;
  int64_t id = 0;
  while (store_next_running(all->disk.store, &id, &error) && id != 0) {
    Job *job = malloc(sizeof *job);
    if (job) {
      *job = (Job){job_succeed, end_resuming, .priority = PRIORITY_RUN, .effect = JOB_READS};
      sessions_submit(all, id, NULL, job);
    }
  }
}

static bool count_stored(Sessions *all, Error *error) {
  const Usage *usage = &all->disk.usage;
  for (size_t i = 0; i < usage->count; i++) {
    Account *account = accounts_get(&all->accounts, usage->rows[i].owner, error);
    if (!account) {
      return false;
    }
    account->used.of[QUOTA_SESSIONS] = usage->rows[i].sessions;
    all->stored_count += (size_t)usage->rows[i].sessions;
  }
  accounts_note_usage(&all->accounts, usage);
  return true;
}

bool sessions_start(Sessions *all, uv_loop_t *loop, Scheduler *scheduler, Store *store, Simd simd,
                    SessionLimits limits, Error *error) {
  *all = (Sessions){loop, scheduler, limits, {simd, {.limit = limits.memory}, limits.quotas}};
  all->load = loading_begin;
  if (!store_last_session(store, &all->last_id, error) || !groups_start(all, store, error) ||
      !disk_start(&all->disk, loop, store, &all->accounts, error) || !count_stored(all, error)) {
    return false;
  }
  upkeep_start(all);
  resume_running(all);
  return true;
}
