// session.list: a page from the store, merged with the sessions in memory, which are more up to
// date.
#include "api/call_task.h"
#include "api/methods.h"
#include "api/page.h"
#include "api/session_call.h"
#include "api/session_reply.h"
#include "api/things.h"

typedef struct {
  CallTask task;
  SessionChoice choice;
  // Its sources are the stored sessions, one list of temporary ones, and for a member the sessions
  // and the groups that are shared with them, since those may be temporary too.
  Page page;
  SessionPage stored;
  Page groups;
} Listing;

static bool read_shared(Listing *listing, Error *error) {
  const Request *request = &listing->task.request;
  if (!page_start(&listing->groups, request, 1, error)) {
    return false;
  }
  listing->groups.below -= listing->groups.below > 0; // a group's members follow it
  return page_add_shared(&listing->page, request, THING_SESSION, listing->choice.owner, error) &&
         page_add_shared(&listing->groups, request, THING_GROUP, listing->choice.owner, error);
}

static bool read_stored(CallTask *task, Error *error) {
  Listing *listing = (Listing *)task;
  const Request *request = &task->request;
  const char *owner = param_text(request, "owner");
  if (!page_start(&listing->page, request, 4, error)) {
    return false;
  }
  listing->choice = (SessionChoice){
      listing->page.below, owner ? access_user_named(request->api->access, owner) : NOBODY,
      request->caller.role == ROLE_ADMIN ? NOBODY : request->caller.user};
  if (owner && listing->choice.owner == NOBODY) {
    return FAIL(error, ERROR_NOT_FOUND, "owner", "there is no user \"%s\"", owner);
  }
  listing->stored.limit = listing->page.wanted;
  if (!(listing->stored.rows = calloc(listing->stored.limit, sizeof(SessionRow)))) {
    return FAIL_NO_MEMORY(error);
  }
  return store_list_sessions(call_task_store(task), listing->choice, &listing->stored, error) &&
         (listing->choice.viewer == NOBODY || read_shared(listing, error));
}

// Those of one account, or of everyone if `account` is NULL.
static void add_temporaries(Page *page, Sessions *sessions, const Account *account) {
  const Session *session = sessions_find(sessions, page->below);
  if (!session || !session->temporary || (account && session->account != account)) {
    session = account ? account->temporaries : sessions->temporaries;
  }
  for (size_t end = page->count + page->wanted; session && page->count < end;
       session = account ? session->owners_next : session->next) {
    if (session->row.id < page->below) {
      page->ids[page->count++] = session->row.id;
    }
  }
}

// Each group adds at least one id. Otherwise the page could seem to be the last, though more groups
// were left unread.
static void add_members(Page *page, Sessions *sessions, const Page *groups) {
  size_t end = page->count + page->wanted;
  for (size_t i = 0; i < groups->count && page->count < end; i++) {
    const Group *group = groups_find(sessions, groups->ids[i]);
    size_t before = page->count;
    int64_t top = group && group->temporary ? group_member_id(group, group->row.count) : 0;
    for (int64_t id = (top < page->below ? top : page->below) - 1;
         id > groups->ids[i] && page->count < end; id--) {
      if (sessions_find(sessions, id)) {
        page->ids[page->count++] = id;
      }
    }
    if (page->count == before) {
      page->ids[page->count++] = groups->ids[i] + 1;
    }
  }
}

static void gather(Listing *listing, Sessions *sessions) {
  Page *page = &listing->page;
  for (size_t i = 0; i < listing->stored.count; i++) {
    page->ids[page->count++] = listing->stored.rows[i].id;
  }
  add_members(page, sessions, &listing->groups);
  SessionChoice choice = listing->choice;
  int64_t user = choice.viewer == NOBODY ? choice.owner : choice.viewer;
  const Account *account = accounts_find(&sessions->accounts, user);
  if (user == NOBODY || (account && (choice.owner == NOBODY || choice.owner == user))) {
    add_temporaries(page, sessions, account);
  }
}

// The page's sources leave out most of what the caller may not see, but the access check decides.
static bool is_listed(const Listing *listing, const SessionRow *row) {
  const Request *request = &listing->task.request;
  Thing thing = thing_of_session(request->api->sessions, request->caller, row);
  return (listing->choice.owner == NOBODY || listing->choice.owner == row->owner) &&
         access_can_see(request->api->access, request->caller, &thing) &&
         !sessions_is_pending(request->api->sessions, row->id);
}

// `stored` may be NULL.
static void write_entry(const Listing *listing, int64_t id, const SessionRow *stored) {
  const Request *request = &listing->task.request;
  Session *session = sessions_find(request->api->sessions, id);
  bool is_present = session && session->residence == RESIDENCE_PRESENT;
  const SessionRow *row = is_present ? &session->row : stored;
  if (row && is_listed(listing, row)) {
    JournalHead head = is_present ? journal_head(&session->journal) : row->head;
    json_open_object(rpc_result(request->call));
    write_summary(request, row, &head, is_present && session->temporary);
    json_close_object(rpc_result(request->call));
  }
}

static void write_page(CallTask *task) {
  Listing *listing = (Listing *)task;
  gather(listing, task->request.api->sessions);
  size_t count = page_sort(&listing->page);
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  json_open_list(json_at(result, "sessions"));
  const SessionPage *stored = &listing->stored;
  for (size_t i = 0, row = 0; i < count; i++) {
    int64_t id = listing->page.ids[i];
    bool is_stored = row < stored->count && stored->rows[row].id == id;
    write_entry(listing, id, is_stored ? &stored->rows[row++] : NULL);
  }
  json_close_list(result);
  page_write_next(&listing->page, result);
  json_close_object(result);
}

static void clear_listing(CallTask *task) {
  Listing *listing = (Listing *)task;
  for (size_t i = 0; i < listing->stored.count; i++) {
    session_row_clear(&listing->stored.rows[i]);
  }
  free(listing->stored.rows);
  free(listing->page.ids);
  free(listing->groups.ids);
}

static void list_sessions(const Request *request) {
  static const CallTaskKind kind = {sizeof(Listing), read_stored, NULL, write_page, clear_listing};
  call_task_start(request, &kind);
}

const Method session_list_methods[] = {{"session.list", list_sessions}, {0}};
