// Brings a stored session back into memory, by replaying it to where its history ends.
#include "sessions/internal.h"
#include "sessions/map_lookup.h"

typedef struct Loading {
  SessionRow row;
  Replay replay;
} Loading;

static Work load(Job *job, Effort *effort) {
  Session *session = job->session;
  Loading *loading = session->loading;
  History *history = &loading->replay.history;
  if (!history->map) {
    if (!store_find_session(history->store, history->session, &loading->row, &job->error)) {
      return WORK_FAILED;
    }
    if (job->row_only) {
      return WORK_DONE;
    }
    history->end = loading->row.standing.at;
    history->map =
        map_by_digest(history->models, history->store, loading->row.map_digest, &job->error);
  }
  return history->map ? replay_reach(&loading->replay, history->end.tick, effort, &job->error)
                      : WORK_FAILED;
}

static void move_in(Job *job) {
  Session *session = job->session;
  Loading *loading = session->loading;
  session_row_clear(&session->row);
  session->row = loading->row;
  loading->row = (SessionRow){0};
  if (!job->row_only) {
    simulation_move(&session->simulation, &loading->replay.simulation);
    journal_resume(&session->journal, session->row.standing, loading->replay.cost);
    session->residence = RESIDENCE_PRESENT;
    run_review(session);
  }
  loading_clear(session);
  job->begin(job);
}

void loading_begin(Job *job) {
  Session *session = job->session;
  Sessions *all = session->all;
  if (!(session->loading = calloc(1, sizeof *session->loading))) {
    (void)FAIL_NO_MEMORY(&job->error);
    job_fail(job);
    return;
  }
  session->loading->replay.history = (History){.journal = &session->journal,
                                               .store = all->disk.store,
                                               .session = session->row.id,
                                               .models = &all->models};
  job_compute(job, INFINITY, load, move_in);
}

void loading_clear(Session *session) {
  Loading *loading = session->loading;
  if (loading) {
    session_row_clear(&loading->row);
    replay_clear(&loading->replay);
    map_release(loading->replay.history.map);
    free(loading);
    session->loading = NULL;
  }
}
