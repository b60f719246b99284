// All of the daemon's sessions: those in memory, and the way to those on disk. For the loop thread.
#pragma once

#include "sessions/disk.h"
#include "sessions/groups.h"
#include "sessions/session.h"
#include "store/share_rows.h"

typedef struct {
  size_t memory;                   // bytes, for models, states and histories
  size_t stored_sessions;          // at most
  size_t temporary_sessions;       // at most
  uint64_t idle_milliseconds;      // after which a stored session leaves memory
  uint64_t temporary_milliseconds; // for which a temporary session outlasts its connection
  Amounts quotas;                  // of each member
} SessionLimits;

struct Sessions {
  uv_loop_t *loop;
  Scheduler *scheduler;
  SessionLimits limits;
  Accounts accounts;
  Disk disk;
  Scratch scratch; // the loop thread's

  JobStage *load; // brings a job's absent session into memory, and then begins the job

  Session *by_id;
  Session *last_found;  // in `by_id`, or NULL
  Session *temporaries; // the newest first
  size_t stored_count, temporary_count, pending_count;
  int64_t last_id;
  Groups groups;

  // Optional: told of each session or group that is gone for good.
  void (*deleted)(void *context, const Thing *thing);
  void *deleted_context;

  uv_timer_t upkeep;
  uint64_t made_room_at;
  bool stopping;
  uint64_t stopping_since;
  void (*stopped)(void *context, bool all_saved);
  void *stopped_context;
};

// Sessions that were running carry on.
bool sessions_start(Sessions *all, uv_loop_t *loop, Scheduler *scheduler, Store *store, Simd simd,
                    SessionLimits limits, Error *error);
// Refuses new jobs, gives those under way a moment to finish, saves everything, waits for the
// scheduler to fall idle, and then calls `stopped`.
void sessions_stop(Sessions *all, void (*stopped)(void *context, bool all_saved), void *context);
// Last, since connections are counted in accounts until they close.
void sessions_clear(Sessions *all);
// Fails once sessions_stop has been called.
bool sessions_check_open(const Sessions *all, Error *error);

// Queues a job on the session with this id, loading it if need be. With no such session, the job
// ends with ERROR_NOT_FOUND. A temporary session whose connection is gone takes its owner's
// `presence`, which may be NULL, as its new one.
void sessions_submit(Sessions *all, int64_t id, Presence *presence, Job *job);
// The session, if it is in memory.
Session *sessions_find(Sessions *all, int64_t id);
// A new session's row can be read from the store before the loop hears that it was written. Until
// then there is no such session, or it would be loaded a second time.
bool sessions_is_pending(Sessions *all, int64_t id);

typedef struct {
  int64_t owner;
  const char *name; // may be NULL
  bool temporary;
  Presence *presence;
} NewSession;

// An empty session, for a job to fill with a simulation and its journal. It is pending until
// it is established, or else must be abandoned.
Session *sessions_create(Sessions *all, const NewSession *wanted, Error *error);
// Gives it an id and stores it, and then `job`, which may be another session's, goes on or fails.
void session_establish(Session *session, Job *job, JobStage *then);
void session_abandon(Session *session);

// Once the store has given the account's sessions and groups to the new owner, does so in memory.
void sessions_hand_over(Account *account, Account *new_owner);

// Deletes the job's session, and goes on once that is on disk.
void job_delete_session(Job *job, JobStage *then);
// Starts, changes or stops a run, from a job.
void session_set_pace(Session *session, Pace pace);
