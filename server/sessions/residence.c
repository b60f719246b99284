// How a session comes into memory and leaves it. session.h draws the states.
#include "sessions/internal.h"

#include <assert.h>
#include <utlist.h>

enum { SESSIONS_SEEN_A_MILLISECOND = 2000 };

static bool is_in_use(const Session *session) {
  return session->residence != RESIDENCE_PRESENT || session->jobs || session->dispatching ||
         session->watchers || session->writes > 0;
}

uint64_t session_unused_for(const Session *session) {
  uint64_t since = session->used_at;
  if (session->presence && session->presence->ended_at > since) {
    since = session->presence->ended_at;
  }
  return uv_now(session->all->loop) - since;
}

void session_evict_if_idle(Session *session) {
  if (is_in_use(session) || session->temporary || session->unsaved || session->run) {
    return;
  }
  bool is_idle = session_unused_for(session) >= session->all->limits.idle_milliseconds;
  if (is_idle || budget_is_tight(&session->models->budget)) {
    session_unload(session);
    session_dispatch(session);
  }
}

// When the account's memory is tight, unloads the stored sessions that nothing is using.
static void make_room(Sessions *all, const Account *account) {
  // This looks at every session, so it is not done again for each of a burst of new ones.
  uint64_t now = uv_now(all->loop);
  if (!budget_is_tight(&account->models.budget) ||
      now - all->made_room_at < HASH_COUNT(all->by_id) / SESSIONS_SEEN_A_MILLISECOND) {
    return;
  }
  all->made_room_at = now;
  Session *session = NULL;
  Session *next = NULL;
  HASH_ITER (hh, all->by_id, session, next) {
    session_evict_if_idle(session);
  }
}

void session_charge_to(Session *session, Account *account) {
  make_room(session->all, account);
  session_leave_owners_list(session);
  session->row.owner = account->user;
  session->account = account;
  session->models = &account->models;
  session->journal.budget = &account->models.budget;
  if (!session->temporary) { // a temporary one joins when it has its id
    session_join_owners_list(session);
  }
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
  if (!account || !sessions_check_open(all, error) ||
      !check_room(all, account, wanted->temporary, error)) {
    return NULL;
  }
  Session *session = session_allocate(all, wanted->temporary, error);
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
  session->presence = wanted->temporary ? presence_hold(wanted->presence) : NULL;
  session->residence = RESIDENCE_PENDING;
  all->pending_count++;
  ++*count_of(all, wanted->temporary);
  return session;
}

void sessions_enter(Sessions *all, Session *session) {
  assert(session->residence == RESIDENCE_PENDING);
  if (session->temporary) {
    DL_PREPEND(all->temporaries, session);
    session_join_owners_list(session);
  }
  all->pending_count--;
  session->residence = RESIDENCE_PRESENT;
  session->used_at = uv_now(all->loop);
}

void session_unload(Session *session) {
  assert(on_loop_thread());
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
    session_leave_owners_list(session);
  }
  session->temporary = false;
  session_unload(session);
}

void session_abandon(Session *session) {
  assert(session->residence == RESIDENCE_PENDING);
  session_discard(session);
  session_dispatch(session);
}
