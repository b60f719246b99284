// Carries what happened during a slice of work to the loop, and tells the watchers.
#include "sessions/internal.h"

#include <assert.h>
#include <utlist.h>

static bool reserve_events(Session *session, Error *error) {
  size_t needed = session->event_count + EVENTS_AT_ONCE_MAX;
  if (needed <= session->event_capacity) {
    return true;
  }
  SessionEvent *events = realloc(session->events, 2 * needed * sizeof *events);
  if (!events) {
    return FAIL_NO_MEMORY(error);
  }
  session->events = events;
  session->event_capacity = 2 * needed;
  return true;
}

// Events are kept only from the first watcher on.
bool session_watch(Session *session, Watcher *watcher, Error *error) {
  assert(on_loop_thread() && session->holder);
  if (!reserve_events(session, error)) {
    return false;
  }
  DL_APPEND(session->watchers, watcher);
  return true;
}

void session_unwatch(Session *session, Watcher *watcher) {
  DL_DELETE(session->watchers, watcher);
  session->used_at = uv_now(session->all->loop);
}

// Before a command, so that none is applied whose events would be lost.
bool watching_make_room(Session *session, Error *error) {
  return !session->events || reserve_events(session, error);
}

void watching_note(Session *session, const Applied *applied) {
  session->changed = session->moved = true;
  if (!session->events) {
    return;
  }
  const Simulation *simulation = &session->simulation;
  const char *names[EVENTS_AT_ONCE_MAX];
  size_t count = simulation_events(simulation, applied, names);
  for (size_t i = 0; i < count; i++) {
    const char *outcome = strcmp(names[i], "ended") == 0 ? simulation_outcome(simulation) : NULL;
    session->events[session->event_count++] =
        (SessionEvent){simulation->at.tick, names[i], outcome};
  }
}

void watching_publish(Session *session) {
  assert(on_loop_thread());
  if (!session->changed) {
    return;
  }
  if (session->moved) {
    session->row.pace.paused_by[0] = '\0';
  }
  session->changed = session->moved = false;
  session->unsaved = !session->temporary;
  Watcher *watcher = NULL;
  Watcher *next = NULL;
  DL_FOREACH_SAFE (session->watchers, watcher, next) {
    for (size_t i = 0; i < session->event_count; i++) {
      watcher->event(watcher, &session->events[i]);
    }
    watcher->changed(watcher);
  }
  session->event_count = 0;
}

void watching_end(Session *session) {
  SessionEvent deleted = {session->simulation.at.tick, "deleted"};
  while (session->watchers) {
    if (session->residence == RESIDENCE_ABSENT) {
      session->watchers->event(session->watchers, &deleted);
    }
    session->watchers->detach(session->watchers);
  }
}
