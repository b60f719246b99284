// What the files of a session's life call of each other.
#pragma once

#include "sessions/sessions.h"

// job.c: begins the jobs that can begin, and frees an absent session that has none left.
void session_drive(Session *session);
// Late in a shutdown, none does.
bool jobs_still_begin(const Sessions *all);
// Later still, those under way are cut short.
bool jobs_still_go_on(const Sessions *all);
// Once its session is in memory.
void job_begin(Job *job);

// sessions.c
// Makes room for an empty session in its owner's memory.
void session_charge_to(Session *session, Account *account);
bool sessions_add_by_id(Sessions *all, Session *session, Error *error);
// A pending session becomes present, to be found by its id.
void sessions_enter(Sessions *all, Session *session);
// Each leaves the session absent. After the first it is on disk, and after the second nowhere.
void session_unload(Session *session);
void session_discard(Session *session);
void session_free(Session *session);

// upkeep.c
void upkeep_start(Sessions *all);
// When the account's memory is tight, sends out of it the stored sessions that nothing is using.
void sessions_make_room(Sessions *all, const Account *account);

// loading.c: brings the job's session into memory, and then begins the job.
void loading_begin(Job *job);
void loading_clear(Session *session);

// saving.c: starts a write if there is something to save and none is under way.
void saving_start(Session *session);
// The same, without the rest of its group.
void saving_start_alone(Session *session);

// run.c: makes what the session is doing agree with its pace.
void run_review(Session *session);

// watching.c
bool watching_make_room(Session *session, Error *error);
void watching_note(Session *session, const Applied *applied);
void watching_publish(Session *session);
// Detaches the watchers; those of an absent session are told that it was deleted.
void watching_end(Session *session);
