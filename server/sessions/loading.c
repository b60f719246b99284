// Brings a stored session back into memory, by replaying it to where its history ends.
#include "sessions/internal.h"
#include "sessions/map_lookup.h"

#include <assert.h>

static Work read_row(Job *job, TimeBudget *time_budget) {
  (void)time_budget;
  const Session *session = job->session;
  return store_find_session(session->all->disk.store, session->row.id, &session->loading->row,
                            &job->error)
             ? WORK_DONE
             : WORK_FAILED;
}

static Work replay_history(Job *job, TimeBudget *time_budget) {
  Replay *replay = &job->session->loading->replay;
  History *history = &replay->history;
  if (!history->map) {
    history->map =
        map_by_digest(history->models, history->store, job->session->row.map_digest, &job->error);
  }
  return history->map ? replay_reach(replay, history->end.tick, time_budget, &job->error)
                      : WORK_FAILED;
}

static void finish_loading(Job *job) {
  Session *session = job->session;
  Replay *replay = &session->loading->replay;
  simulation_move(&session->simulation, &replay->simulation);
  journal_resume(&session->journal, session->row.head, replay->cost);
  session->residence = RESIDENCE_PRESENT;
  run_review(session);
  loading_clear(session);
  job_begin(job);
}

static void take_row(Job *job) {
  Session *session = job->session;
  Loading *loading = session->loading;
  Account *account = accounts_get(&session->all->accounts, loading->row.owner, &job->error);
  if (!account || !job_may_begin(job, &loading->row)) {
    job_fail(job);
    return;
  }
  session_row_clear(&session->row);
  session->row = loading->row;
  loading->row = (SessionRow){0};
  session_charge_to(session, account);
  if (job->skips_loading || job->effect == JOB_DELETES) {
    loading_clear(session);
    job->begin(job);
    return;
  }
  loading->replay.history = (History){.store = session->all->disk.store,
                                      .lineage = {session->row.id},
                                      .end = session->row.head.at,
                                      .models = session->models};
  job_compute(job, INFINITY, replay_history, finish_loading);
}

void loading_begin(Job *job) {
  assert(job->session->residence == RESIDENCE_ABSENT && !job->session->loading);
  job->session->loading = calloc(1, sizeof(Loading));
  if (job->session->loading) {
    job_compute(job, INFINITY, read_row, take_row);
  } else {
    (void)FAIL_NO_MEMORY(&job->error);
    job_fail(job);
  }
}
