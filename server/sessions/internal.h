// What the files of a session's life call of each other, from the bottom up. Each calls only those
// before it.
#pragma once

#include "sessions/sessions.h"

// watching.c
bool watching_make_room(Session *session, Error *error);
void watching_note(Session *session, const Applied *applied);
void watching_publish(Session *session);
// Detaches the watchers; those of an absent session are told that it was deleted.
void watching_end(Session *session);

// session_table.c
// An empty session, which is in no list yet.
Session *session_allocate(Sessions *all, bool temporary, Error *error);
bool sessions_add_by_id(Sessions *all, Session *session, Error *error);
void session_join_owners_list(Session *session);
void session_leave_owners_list(Session *session);
void session_free(Session *session);
void loading_clear(Session *session);

// job.c
// Begins the jobs that can begin, and frees an absent session that has none left.
void session_dispatch(Session *session);
// Late in a shutdown, no job begins. Later still, those under way are cut short.
bool jobs_still_begin(const Sessions *all);
bool jobs_still_go_on(const Sessions *all);
// Once its session is in memory.
void job_begin(Job *job);

// run.c
// Makes what the session is doing agree with its pace.
void run_review(Session *session);

// residence.c
// Makes room for an empty session in its owner's memory.
void session_charge_to(Session *session, Account *account);
// A pending session becomes present, to be found by its id.
void sessions_enter(Sessions *all, Session *session);
// Each leaves the session absent. After the first it is on disk, and after the second nowhere.
void session_unload(Session *session);
void session_discard(Session *session);
// In the loop's milliseconds.
uint64_t session_unused_for(const Session *session);
void session_evict_if_idle(Session *session);

// loading.c
void loading_begin(Job *job);

// saving.c
// Starts a write if there is something to save and none is under way.
void saving_start(Session *session);

// upkeep.c
void upkeep_start(Sessions *all);
