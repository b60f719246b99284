// What happens to sessions as time passes: saving, leaving memory, expiring, and shutting down.
#include "sessions/internal.h"

// A crash may cost a second of work. Saving this often leaves over half of that for the write.
enum { UPKEEP_MILLISECONDS = 400, STOPPING_MILLISECONDS = 5 };

static void end_expiry(Job *job, const Error *error) {
  (void)error;
  free(job);
}

static void begin_expiry(Job *job) {
  job_delete_session(job, job_succeed);
}

// As a job, since the session may be in the middle of a run.
static void expire_if_unused(Session *session) {
  bool kept = (session->presence && !session->presence->ended) || session->watchers ||
              session->job_count > (session->run ? 1 : 0);
  if (kept || session_unused_for(session) < session->all->limits.temporary_milliseconds) {
    return;
  }
  Job *job = malloc(sizeof *job);
  if (job) {
    *job = (Job){begin_expiry, end_expiry, .priority = PRIORITY_RUN, .effect = JOB_DELETES};
    session_submit(session, job);
  }
}

// They are kept for a user who is likely to want them again.
static void forget_unused_models(Sessions *all) {
  for (Account *account = all->accounts.by_user; account; account = account->hh.next) {
    if (account->used.of[QUOTA_CONNECTIONS] == 0 || budget_is_tight(&account->models.budget)) {
      models_forget_unused(&account->models);
    }
  }
}

static void keep_up(uv_timer_t *timer) {
  Sessions *all = CONTAINER_OF(timer, Sessions, upkeep);
  forget_unused_models(all);
  Session *session = NULL;
  Session *next = NULL;
  HASH_ITER (hh, all->by_id, session, next) {
    if (session->temporary) {
      expire_if_unused(session);
    } else if (session->unsaved) {
      saving_start(session);
    } else {
      session_evict_if_idle(session);
    }
  }
  groups_keep_up(all);
}

void upkeep_start(Sessions *all) {
  uv_timer_init(all->loop, &all->upkeep);
  uv_timer_start(&all->upkeep, keep_up, UPKEEP_MILLISECONDS, UPKEEP_MILLISECONDS);
}

// Returns whether nothing is left to do. A session that cannot be saved has had its last try.
static bool save_for_shutdown(Sessions *all) {
  bool is_done = all->pending_count == 0;
  Session *session = NULL;
  Session *next = NULL;
  HASH_ITER (hh, all->by_id, session, next) {
    run_review(session);
    if (!session->storage_fault) {
      saving_start(session);
    }
    is_done = is_done && !session->jobs;
  }
  return is_done && disk_is_idle(&all->disk) && scheduler_is_idle(all->scheduler);
}

static void stop_when_at_rest(uv_timer_t *timer) {
  Sessions *all = CONTAINER_OF(timer, Sessions, upkeep);
  if (!save_for_shutdown(all)) {
    return;
  }
  bool all_saved = true;
  Session *session = NULL;
  Session *next = NULL;
  HASH_ITER (hh, all->by_id, session, next) {
    all_saved = all_saved && !session->unsaved;
    watching_end(session);
    session_unload(session);
    session_free(session);
  }
  groups_clear(all);
  disk_stop(&all->disk);
  scratch_free(&all->scratch);
  uv_close((uv_handle_t *)timer, NULL);
  all->stopped(all->stopped_context, all_saved);
}

void sessions_clear(Sessions *all) {
  accounts_clear(&all->accounts);
}

void sessions_stop(Sessions *all, void (*stopped)(void *context, bool all_saved), void *context) {
  all->stopping = true;
  all->stopping_since = uv_now(all->loop);
  all->stopped = stopped;
  all->stopped_context = context;
  for (Session *session = all->by_id; session; session = session->hh.next) {
    saving_start(session);
  }
  uv_timer_start(&all->upkeep, stop_when_at_rest, 0, STOPPING_MILLISECONDS);
}
