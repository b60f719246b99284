// What the store knows of a session beside its history.
#pragma once

#include "base/controller.h"
#include "store/history.h"

// Where a session's history ends.
typedef struct {
  Moment at;
  int64_t episode;
  int64_t seed;
  char outcome[24]; // empty until the episode ends
  // A fingerprint of the call that led here, or 0, and its reward: what a retry is answered from.
  uint64_t last_call;
  double last_reward;
} JournalHead;

// How a session runs by itself.
typedef struct {
  bool running;
  Action action;
  double rate;   // ticks a second; 0 is flat out
  int64_t until; // INT64_MAX for no end
  // Why the daemon itself stopped the run; empty if it did not, or the session has moved since.
  char paused_by[160];
} Pace;

typedef struct {
  int64_t id, owner;
  int64_t parent; // 0, or the session that recorded what came before `origin`
  Moment origin;
  int64_t first_tick;
  int64_t source, source_tick; // what it was forked from; `source` is 0 if nothing
  char world[16], controller[CONTROLLER_NAME_SIZE], map_digest[65];
  char *map_name, *name; // the row's own; either may be NULL
  JournalHead head;
  Pace pace;
} SessionRow;

void session_row_clear(SessionRow *row);

// Its map must have been put first.
bool store_add_session(Store *store, const SessionRow *row, Error *error);
// Writes what can change: the name, the journal head and the pace.
bool store_update_session(Store *store, const SessionRow *row, Error *error);
// Those with `count` ids from `first` on. Frees all of their history that no fork reads.
bool store_delete_sessions(Store *store, int64_t first, size_t count, Error *error);
// A transaction needs about as much room as it frees. So on a full disk the above only marks the
// sessions, and this then frees their history a little at a time. Call it between transactions.
void store_finish_deleting(Store *store);

// Fails with ERROR_NOT_FOUND if there is none.
bool store_find_session(Store *store, int64_t id, SessionRow *row, Error *error);

typedef struct {
  SessionRow *rows; // the caller's, with room for `limit`
  size_t limit, count;
} SessionPage;

typedef struct {
  int64_t below;  // an id
  int64_t owner;  // or NOBODY for any
  int64_t viewer; // only those that this member owns or was given; or NOBODY
} SessionChoice;

// The newest of them. The caller clears the rows, on failure too.
bool store_list_sessions(Store *store, SessionChoice choice, SessionPage *page, Error *error);

typedef struct {
  int64_t *ids; // the caller's, with room for `limit`
  size_t limit, count;
} IdPage;

// The newest of the sessions or groups, temporary or not, that the viewer was given.
bool store_list_shared(Store *store, const char *kind, SessionChoice choice, IdPage *page,
                       Error *error);

// The first running session with an id above `*id`, or 0.
bool store_next_running(Store *store, int64_t *id, Error *error);
bool store_last_session(Store *store, int64_t *id, Error *error);
