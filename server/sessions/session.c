#include "sessions/session.h"

#include "base/engine.h"
#include "sessions/change.h"
#include "sessions/internal.h"

#include <assert.h>

bool session_apply(Session *session, const Command *command, TimeBudget *time_budget,
                   double *reward, Applied *applied, Error *error) {
  if (!watching_make_room(session, error) ||
      !journal_apply(&session->journal, &session->simulation, command, time_budget, reward, applied,
                     error)) {
    return false;
  }
  watching_note(session, applied);
  return true;
}

Work session_advance(Session *session, Action action, int64_t until, TimeBudget *time_budget,
                     double *reward, Error *error) {
  const Simulation *simulation = &session->simulation;
  while (simulation->at.tick < until && simulation->state->status == EPISODE_RUNNING) {
    if (time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
    int64_t ticks = until - simulation->at.tick;
    Command step = {COMMAND_STEP, ticks < INT32_MAX ? ticks : INT32_MAX, action};
    Applied applied;
    if (!session_apply(session, &step, time_budget, reward, &applied, error)) {
      return WORK_FAILED;
    }
  }
  return WORK_DONE;
}

bool session_change(Session *session, const cJSON *request, bool live_only, TimeBudget *time_budget,
                    Error *error) {
  char *text = NULL;
  Applied applied;
  bool changed = change_resolve(&session->simulation, NULL, request, live_only, &text, error) &&
                 (!text || session_apply(session, &(Command){COMMAND_CHANGE, .change = text},
                                         time_budget, NULL, &applied, error));
  free(text);
  return changed;
}

double session_cost(const Session *session, int64_t ticks) {
  const Simulation *simulation = &session->simulation;
  return engine_cost(simulation->model, simulation->state, ticks < INT32_MAX ? ticks : INT32_MAX);
}

int64_t session_first_tick(Session *session) {
  return session->temporary ? journal_first_tick(&session->journal) : session->row.first_tick;
}

bool session_open_history(Session *session, History *history, Models *models, Error *error) {
  *history = (History){
      .store = session->temporary ? NULL : session->all->disk.store,
      .lineage = {session->row.id},
      .first_tick = session_first_tick(session),
      .end = session->simulation.at,
      .models = models,
      .map = map_hold(session->simulation.shared->map),
  };
  return journal_read(&session->journal, &history->recent, &models->budget, error);
}

void session_hold(Session *session, size_t count) {
  const Account *account = session->account;
  int64_t room = account->quotas.of[QUOTA_DISK] - account_used(account, QUOTA_DISK);
  session->journal.held = true;
  session->journal.held_bytes_max = room > 0 ? (size_t)room / count : 0;
}

bool session_check_storable(const Session *session, Error *error) {
  if (session->storage_fault) {
    return FAIL(error, ERROR_STORAGE, "", "the session cannot go on until it can be saved: %s",
                session->storage_fault->message);
  }
  return session->temporary || account_check(session->account, QUOTA_DISK, error);
}

void session_mark_changed(Session *session) {
  assert(on_loop_thread());
  session->changed = true;
  watching_publish(session);
}
