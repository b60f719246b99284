// A session in memory. Its row changes only on the loop, where anyone may read it, and the
// journal's head. The rest is only for the job that has the session.
#pragma once

#include "sessions/account.h"
#include "sessions/job.h"
#include "sessions/journal.h"
#include "sessions/presence.h"
#include "sessions/replay.h"

typedef struct Sessions Sessions;

// An absent session stays in memory only while jobs wait for it.
//
//                  established               unloaded, or deleted
//   PENDING ------------------> PRESENT --------------------------> ABSENT
//      |                           ^                                 |  ^
//      |                           +------- loaded for a job --------+  |
//      +---------------------------- abandoned -------------------------+
typedef enum {
  RESIDENCE_ABSENT,  // only its id is known: it is on disk, or nowhere
  RESIDENCE_PENDING, // being made, and not yet to be found by an id
  RESIDENCE_PRESENT,
} Residence;

typedef struct {
  int64_t tick;
  const char *name;
  const char *outcome; // with "ended"
} SessionEvent;

// Told on the loop what happens to a session, which stays in memory meanwhile.
typedef struct Watcher Watcher;
struct Watcher {
  void (*event)(Watcher *watcher, const SessionEvent *event);
  void (*changed)(Watcher *watcher);
  void (*detach)(Watcher *watcher); // must call session_unwatch: the session is going
  Watcher *prev, *next;
};

// What an absent session has so far on its way into memory.
typedef struct {
  SessionRow row;
  Replay replay;
} Loading;

struct Session {
  Sessions *all;
  Account *account; // its owner's; NULL while it is absent and its row unread
  Models *models;   // where its memory counts, which a change of owner leaves as it was
  SessionRow row;
  Simulation simulation;
  Journal journal;
  Residence residence;
  bool temporary;
  uint64_t used_at;   // in the loop's milliseconds
  Presence *presence; // of a temporary session: the connection that it lasts as long as

  // job.c, turns.c
  Job *jobs, *holder;
  size_t job_count;
  uint64_t tickets;
  bool dispatching;
  uint64_t spent_on_loop; // nanoseconds, since its jobs were last dispatched

  // watching.c
  Watcher *watchers;
  SessionEvent *events;
  size_t event_count, event_capacity;
  bool changed; // since the watchers were last told
  bool moved;   // by a command, and not only in its row

  // saving.c
  bool unsaved;
  int writes; // under way
  Job *awaiting_save;
  Error *storage_fault; // why the last save failed, until one succeeds

  Loading *loading;
  struct Run *run;
  UT_hash_handle hh;
  Session *prev, *next;               // among the temporary ones
  Session *owners_prev, *owners_next; // in one of its account's lists, unless they are NULL
};

// For jobs, on either thread: how a session is changed, and read.
bool session_apply(Session *session, const Command *command, TimeBudget *time_budget,
                   double *reward, Applied *applied, Error *error);
// Steps until the tick `until` or the episode's end.
Work session_advance(Session *session, Action action, int64_t until, TimeBudget *time_budget,
                     double *reward, Error *error);
// Applies the change that a request asks for, if any; see change_resolve.
bool session_change(Session *session, const cJSON *request, bool live_only, TimeBudget *time_budget,
                    Error *error);
double session_cost(const Session *session, int64_t ticks);
// Its past so far, which stays readable until it is closed. Replays of it count in `models`.
bool session_open_history(Session *session, History *history, Models *models, Error *error);
int64_t session_first_tick(Session *session);

// For jobs, on the loop.
// Refuses while what the session has done so far cannot be stored.
bool session_check_storable(const Session *session, Error *error);
// Nothing of the session is stored until journal.held is cleared. Meanwhile its history may grow to
// one `count`th of its owner's free disk quota.
void session_hold(Session *session, size_t count);
// After its row has changed.
void session_mark_changed(Session *session);
bool session_watch(Session *session, Watcher *watcher, Error *error);
// On the loop, at any time.
void session_unwatch(Session *session, Watcher *watcher);
