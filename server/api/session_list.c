// session.list: a page from the store, merged with what memory knows better.
#include "api/errand.h"
#include "api/methods.h"
#include "api/session_call.h"
#include "api/things.h"
#include "codec/identifier.h"

typedef struct {
  Errand errand;
  SessionChoice choice;
  SessionPage stored; // one row more than the page, to know whether there is a next
} Listing;

static bool read_stored(Errand *errand, Error *error) {
  Listing *listing = (Listing *)errand;
  const Request *request = &errand->request;
  const char *owner = param_text(request, "owner");
  listing->choice =
      (SessionChoice){.owner = owner ? access_user_named(request->api->access, owner) : NOBODY,
                      .viewer = request->caller.role == ROLE_ADMIN ? NOBODY : request->caller.user};
  if (!param_page_start(request, &listing->choice.below, error)) {
    return false;
  }
  if (owner && listing->choice.owner == NOBODY) {
    return FAIL(error, ERROR_NOT_FOUND, "owner", "there is no user \"%s\"", owner);
  }
  listing->stored.limit = (size_t)param_integer(&errand->request, "limit", 100) + 1;
  if (!(listing->stored.rows = calloc(listing->stored.limit, sizeof(SessionRow)))) {
    return FAIL_NO_MEMORY(error);
  }
  return store_list_sessions(errand_store(errand), listing->choice, &listing->stored, error);
}

// The store has left out what cannot be for the caller, but the verdict is the access check's.
static bool is_listed(const Listing *listing, const SessionRow *row) {
  const Request *request = &listing->errand.request;
  Thing thing = thing_of_session(request->api->sessions, request->caller, row);
  return (listing->choice.owner == NOBODY || listing->choice.owner == row->owner) &&
         access_can_see(request->api->access, request->caller, &thing);
}

static const Session *first_listed(const Listing *listing, const Session *temporary) {
  while (temporary && !is_listed(listing, &temporary->row)) {
    temporary = temporary->next;
  }
  return temporary;
}

static Session *first_temporary_below(Sessions *sessions, int64_t below) {
  Session *session = sessions_find(sessions, below);
  session = session && session->temporary ? session : sessions->temporaries;
  while (session && session->row.id >= below) {
    session = session->next;
  }
  return session;
}

static void write_entry(const Request *request, const SessionRow *row) {
  JsonWriter *result = rpc_result(request->call);
  Session *session = sessions_find(request->api->sessions, row->id);
  json_open_object(result);
  if (session && session->residence == RESIDENCE_PRESENT) {
    Standing standing = journal_standing(&session->journal);
    write_summary(request, &session->row, &standing, session->temporary);
  } else {
    write_summary(request, row, &row->standing, false);
  }
  json_close_object(result);
}

static void write_page(Errand *errand) {
  const Listing *listing = (Listing *)errand;
  Sessions *sessions = errand->request.api->sessions;
  const SessionRow *stored = listing->stored.rows;
  const SessionRow *stored_end = stored + listing->stored.count;
  const Session *temporary =
      first_listed(listing, first_temporary_below(sessions, listing->choice.below));

  JsonWriter *result = rpc_result(errand->request.call);
  json_open_object(result);
  json_open_list(json_at(result, "sessions"));
  int64_t last = 0;
  for (size_t count = 1; count < listing->stored.limit && (temporary || stored < stored_end);
       count++) {
    const SessionRow *row = NULL;
    if (temporary && (stored == stored_end || temporary->row.id > stored->id)) {
      row = &temporary->row;
      temporary = first_listed(listing, temporary->next);
    } else {
      row = stored++;
    }
    if (is_listed(listing, row) && !sessions_is_nascent(sessions, row->id)) {
      write_entry(&errand->request, row);
    }
    last = row->id;
  }
  json_close_list(result);
  bool more = temporary || stored < stored_end;
  json_string(json_at(result, "next"), more ? hex_of((uint64_t)last).text : NULL);
  json_close_object(result);
}

static void clear_listing(Errand *errand) {
  SessionPage *stored = &((Listing *)errand)->stored;
  for (size_t i = 0; i < stored->count; i++) {
    session_row_clear(&stored->rows[i]);
  }
  free(stored->rows);
}

static void list_sessions(const Request *request) {
  static const ErrandKind kind = {sizeof(Listing), read_stored, NULL, write_page, clear_listing};
  errand_start(request, &kind);
}

const Method session_list_methods[] = {{"session.list", list_sessions}, {0}};
