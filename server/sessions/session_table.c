// The sessions that are in memory, by their ids and by their owners.
#include "sessions/internal.h"

#include <assert.h>
#include <utlist.h>

bool sessions_check_open(const Sessions *all, Error *error) {
  return !all->stopping || FAIL(error, ERROR_UNAVAILABLE, "", "the daemon is shutting down");
}

static unsigned hash_of(int64_t id) {
  return (unsigned)((uint64_t)id * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static Session *find_by_id(Sessions *all, int64_t id) {
  assert(on_loop_thread());
  // A group's members are looked up in the order that they were added, which the table also keeps.
  Session *session = all->last_found ? all->last_found->hh.next : NULL;
  if (!session || session->row.id != id) {
    HASH_FIND_BYHASHVALUE(hh, all->by_id, &id, sizeof id, hash_of(id), session);
  }
  all->last_found = session;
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

Session *session_allocate(Sessions *all, bool temporary, Error *error) {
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

void session_join_owners_list(Session *session) {
  Session **list = owners_list(session);
  DL_PREPEND2(*list, session, owners_prev, owners_next);
}

void session_leave_owners_list(Session *session) {
  if (session->owners_prev) {
    Session **list = owners_list(session);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in this list
    DL_DELETE2(*list, session, owners_prev, owners_next);
    session->owners_prev = session->owners_next = NULL;
  }
}

bool sessions_add_by_id(Sessions *all, Session *session, Error *error) {
  int64_t id = session->row.id;
  HASH_ADD_BYHASHVALUE(hh, all->by_id, row.id, sizeof id, hash_of(id), session);
  return session->hh.tbl || FAIL_NO_MEMORY(error);
}

void session_free(Session *session) {
  assert(!session->jobs && !session->watchers && !session->loading);
  if (session->hh.tbl) {
    session->all->last_found = NULL;
    HASH_DEL(session->all->by_id, session); // NOLINT(clang-analyzer-*): it is in the table
  }
  session_leave_owners_list(session);
  session_row_clear(&session->row);
  journal_clear(&session->journal);
  presence_release(session->presence);
  free(session->events);
  free(session);
}

void loading_clear(Session *session) {
  Loading *loading = session->loading;
  if (loading) {
    session_row_clear(&loading->row);
    replay_clear(&loading->replay);
    free(loading);
    session->loading = NULL;
  }
}
