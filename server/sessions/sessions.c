#include "sessions/sessions.h"

#include "codec/identifier.h"
#include "log/log.h"
#include "sessions/internal.h"

#include <utlist.h>

bool sessions_check_open(const Sessions *all, Error *error) {
  return !all->stopping || FAIL(error, ERROR_UNAVAILABLE, "", "the daemon is shutting down");
}

static unsigned hash_of(int64_t id) {
  return (unsigned)((uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static Session *find_by_id(Sessions *all, int64_t id) {
  Session *session = NULL;
  HASH_FIND_BYHASHVALUE(hh, all->by_id, &id, sizeof id, hash_of(id), session);
  return session;
}

Session *sessions_find(Sessions *all, int64_t id) {
  Session *session = find_by_id(all, id);
  return session && session->residence != RESIDENCE_PENDING ? session : NULL;
}

bool sessions_is_pending(Sessions *all, int64_t id) {
  const Session *session = find_by_id(all, id);
  return session && session->residence == RESIDENCE_PENDING;
}

static Session *allocate(Sessions *all, bool temporary, Error *error) {
  Session *session = calloc(1, sizeof *session);
  if (!session || !journal_start(&session->journal, &all->accounts.memory, temporary, error)) {
    free(session);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  session->all = all;
  session->temporary = temporary;
  session->used_at = uv_now(all->loop);
  return session;
}

static Session **owners_list(const Session *session) {
  return session->temporary ? &session->account->temporaries : &session->account->stored;
}

static void join_owners_list(Session *session) {
  Session **list = owners_list(session);
  DL_PREPEND2(*list, session, owners_prev, owners_next);
}

static void leave_owners_list(Session *session) {
  if (session->owners_prev) {
    Session **list = owners_list(session);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in this list
    DL_DELETE2(*list, session, owners_prev, owners_next);
    session->owners_prev = session->owners_next = NULL;
  }
}

void session_charge_to(Session *session, Account *account) {
  sessions_make_room(session->all, account);
  leave_owners_list(session);
  session->row.owner = account->user;
  session->account = account;
  session->models = &account->models;
  session->journal.budget = &account->models.budget;
  if (!session->temporary) { // a temporary one joins when it has its id
    join_owners_list(session);
  }
}

bool sessions_add_by_id(Sessions *all, Session *session, Error *error) {
  int64_t id = session->row.id;
  HASH_ADD_BYHASHVALUE(hh, all->by_id, row.id, sizeof id, hash_of(id), session);
  return session->hh.tbl || FAIL_NO_MEMORY(error);
}

void session_free(Session *session) {
  if (session->hh.tbl) {
    HASH_DEL(session->all->by_id, session); // NOLINT(clang-analyzer-*): it is in the table
  }
  leave_owners_list(session);
  session_row_clear(&session->row);
  journal_clear(&session->journal);
  presence_release(session->keeper);
  free(session->events);
  free(session);
}

static Session *add_absent(Sessions *all, int64_t id, Error *error) {
  if (sessions_is_pending(all, id)) {
    error_set(error, ERROR_NOT_FOUND, "session", "there is no session \"%s\"",
              hex_of((uint64_t)id).text);
    return NULL;
  }
  Session *session = allocate(all, false, error);
  if (session) {
    session->row.id = id;
    if (!sessions_add_by_id(all, session, error)) {
      session_free(session);
      return NULL;
    }
  }
  return session;
}

void sessions_submit(Sessions *all, int64_t id, Presence *presence, Job *job) {
  Session *session = sessions_find(all, id);
  if (!sessions_check_open(all, &job->error) ||
      !(session || (session = add_absent(all, id, &job->error))) ||
      (session->account && !job_may_begin(job, &session->row))) {
    job->end(job, &job->error);
    return;
  }
  if (session->temporary && presence && job->user == session->row.owner &&
      (!session->keeper || session->keeper->ended)) {
    presence_release(session->keeper);
    session->keeper = presence_hold(presence);
  }
  session_submit(session, job);
}

static size_t *count_of(Sessions *all, bool temporary) {
  return temporary ? &all->temporary_count : &all->stored_count;
}

static bool check_room(Sessions *all, const Account *account, bool temporary, Error *error) {
  if (!account_check(account, QUOTA_SESSIONS, error) ||
      !(temporary || account_check(account, QUOTA_DISK, error))) {
    return false;
  }
  size_t limit = temporary ? all->limits.temporary_sessions : all->limits.stored_sessions;
  return *count_of(all, temporary) < limit ||
         FAIL(error, ERROR_LIMIT, "", "the daemon holds at most %zu %s sessions; delete some",
              limit, temporary ? "temporary" : "stored");
}

Session *sessions_create(Sessions *all, const NewSession *wanted, Error *error) {
  Account *account = accounts_get(&all->accounts, wanted->owner, error);
  Session *session = account && sessions_check_open(all, error) &&
                             check_room(all, account, wanted->temporary, error)
                         ? allocate(all, wanted->temporary, error)
                         : NULL;
  if (!session) {
    return NULL;
  }
  SessionRow *row = &session->row;
  if (wanted->name && !(row->name = strdup(wanted->name))) {
    session_free(session);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  session_charge_to(session, account);
  account->used.of[QUOTA_SESSIONS]++;
  row->pace.until = INT64_MAX;
  session->keeper = wanted->temporary ? presence_hold(wanted->presence) : NULL;
  session->residence = RESIDENCE_PENDING;
  all->pending_count++;
  ++*count_of(all, wanted->temporary);
  return session;
}

void sessions_enter(Sessions *all, Session *session) {
  if (session->temporary) {
    DL_PREPEND(all->temporaries, session);
    join_owners_list(session);
  }
  all->pending_count--;
  session->residence = RESIDENCE_PRESENT;
  session->used_at = uv_now(all->loop);
}

void session_unload(Session *session) {
  session->residence = RESIDENCE_ABSENT;
  session->changed = session->unsaved = false;
  free(session->storage_fault);
  session->storage_fault = NULL;
  run_review(session);
  watching_end(session);
  simulation_clear(&session->simulation);
  journal_empty(&session->journal);
}

void session_discard(Session *session) {
  Sessions *all = session->all;
  --*count_of(all, session->temporary);
  session->account->used.of[QUOTA_SESSIONS]--;
  if (all->deleted) {
    all->deleted(all->deleted_context,
                 &(Thing){THING_SESSION, session->row.owner, session->row.id});
  }
  if (session->residence == RESIDENCE_PENDING) {
    all->pending_count--;
  } else if (session->temporary) {
    DL_DELETE(all->temporaries, session);
    leave_owners_list(session);
  }
  session->temporary = false;
  session_unload(session);
}

void session_abandon(Session *session) {
  session_discard(session);
  session_drive(session);
}

static void hand_over_list(Session *const *list, Account *heir, Session **heirs_list) {
  Session *older = *heirs_list;
  for (Session *session = NULL; (session = *list);) {
    leave_owners_list(session);
    session->account = heir;
    session->row.owner = heir->user;
    while (session->temporary && older && older->row.id > session->row.id) {
      older = older->owners_next;
    }
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `older` is in this list
    DL_PREPEND_ELEM2(*heirs_list, older, session, owners_prev, owners_next);
  }
}

void sessions_hand_over(Account *account, Account *heir) {
  hand_over_list(&account->stored, heir, &heir->stored);
  hand_over_list(&account->temporaries, heir, &heir->temporaries);
  groups_hand_over(account, heir);
  static const Quota counted[] = {QUOTA_SESSIONS, QUOTA_RUNNING, QUOTA_GROUPS};
  for (size_t i = 0; i < sizeof counted / sizeof *counted; i++) {
    heir->used.of[counted[i]] += account->used.of[counted[i]];
  }
  account->heir = heir;
}

static void end_waking(Job *job, const Error *error) {
  if (error && job->session) {
    LOG(LOG_ERROR, "cannot resume a running session", "session",
        hex_of((uint64_t)job->session->row.id).text, "cause", error->message);
  }
  free(job);
}

// Loading a session is enough to set it running again.
static void wake_running(Sessions *all) {
  Error error;
  int64_t id = 0;
  while (store_next_running(all->disk.store, &id, &error) && id != 0) {
    Job *job = malloc(sizeof *job);
    if (job) {
      *job = (Job){job_succeed, end_waking, .priority = PRIORITY_RUN, .effect = JOB_READS};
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
  if (!store_last_session(store, &all->last_id, error) || !groups_start(all, store, error) ||
      !disk_start(&all->disk, loop, store, &all->accounts, error) || !count_stored(all, error)) {
    return false;
  }
  upkeep_start(all);
  wake_running(all);
  return true;
}
