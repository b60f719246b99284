// user.remove. The user is locked out, their calls end, their work is deleted or handed over, and
// only then do they go; so a removal that is cut short can be asked for again. Removals take turns,
// lest one user's work be handed to another who is leaving.
#include "api/methods.h"
#include "api/user.h"

#include <utlist.h>

enum { SESSIONS_AT_ONCE = 256 };

typedef struct Removal Removal;
typedef void Stage(Removal *removal);

struct Removal {
  Request request;
  Account *account, *heir; // no heir if the work is to be deleted

  // A stage starts any number of things, and the next begins when they have all arrived.
  Stage *then;
  size_t awaited;
  bool failed, awaits_calls;
  Error error;

  Write write;
  Waiter experiments;
  SessionPage page;
  SessionRow rows[SESSIONS_AT_ONCE];
  struct Deletion {
    Job job;
    Removal *removal;
  } deletions[SESSIONS_AT_ONCE];
  Removal *prev, *next;
};

static Stage begin;

static void finish(Removal *removal) {
  Api *api = removal->request.api;
  bool was_first = api->removals == removal;
  DL_DELETE(api->removals, removal);
  if (removal->account && removal->failed) {
    removal->account->leaving = false;
  }
  request_end(&removal->request, removal->failed ? &removal->error : NULL);
  free(removal);
  if (was_first && api->removals) {
    begin(api->removals);
  }
}

static void expect(Removal *removal, Stage *then) {
  removal->then = then;
  removal->awaited = 1;
}

static void arrive(Removal *removal, const Error *error) {
  if (error && !removal->failed) {
    removal->failed = true;
    removal->error = *error;
  }
  if (--removal->awaited == 0) {
    (removal->failed ? finish : removal->then)(removal);
  }
}

static Removal *removal_of(Write *write) {
  return CONTAINER_OF(write, Removal, write);
}

static void write_arrives(Write *write, const Error *error) {
  arrive(removal_of(write), error);
}

static void use_store(Removal *removal, bool (*run)(Write *, Store *, Error *), Stage *then) {
  expect(removal, then);
  removal->write = (Write){run, write_arrives, .deletes = true, .followed = true};
  disk_write(&removal->request.api->sessions->disk, &removal->write);
}

static bool write_removal(Write *write, Store *store, Error *error) {
  const Removal *removal = removal_of(write);
  return store_remove_user(store, removal->account->user,
                           removal->heir ? removal->heir->user : NOBODY, error);
}

static void settle_removal(Removal *removal) {
  if (removal->heir) {
    sessions_hand_over(removal->account, removal->heir);
  }
  while (removal->account->groups) {
    groups_remove(removal->account->groups);
  }
  finish(removal);
}

static void deletion_arrives(Job *job, const Error *error) {
  arrive(((struct Deletion *)job)->removal, error && error->kind != ERROR_NOT_FOUND ? error : NULL);
}

static void begin_deletion(Job *job) {
  job_delete_session(job, job_succeed);
}

static bool read_page(Write *write, Store *store, Error *error) {
  Removal *removal = removal_of(write);
  removal->page = (SessionPage){removal->rows, SESSIONS_AT_ONCE};
  bool listed = store_list_sessions(store, (SessionChoice){INT64_MAX, removal->account->user},
                                    &removal->page, error);
  for (size_t i = 0; i < removal->page.count; i++) {
    session_row_clear(&removal->rows[i]); // the ids are enough
  }
  return listed;
}

static Stage delete_page;

static void find_sessions(Removal *removal) {
  use_store(removal, read_page, delete_page);
}

static void delete_page(Removal *removal) {
  Sessions *sessions = removal->request.api->sessions;
  size_t count = removal->page.count;
  for (const Session *session = removal->account->temporaries; session && count < SESSIONS_AT_ONCE;
       session = session->owners_next) {
    removal->rows[count++].id = session->row.id;
  }
  if (count == 0) {
    use_store(removal, write_removal, settle_removal);
    return;
  }
  expect(removal, find_sessions);
  for (size_t i = 0; i < count; i++) {
    Job job = {begin_deletion,
               deletion_arrives,
               .priority = PRIORITY_CALL,
               .user = removal->request.caller.user,
               .caller = rpc_call_peer(removal->request.call),
               .effect = JOB_DELETES,
               .row_only = true};
    removal->deletions[i] = (struct Deletion){job, removal};
    removal->awaited++;
    sessions_submit(sessions, removal->rows[i].id, NULL, &removal->deletions[i].job);
  }
  arrive(removal, NULL);
}

static void experiment_arrives(Waiter *waiter, const Experiment *experiment, const Error *error) {
  (void)experiment;
  arrive(CONTAINER_OF(waiter, Removal, experiments), error);
}

// One experiment at a time, and then the sessions.
static void settle_work(Removal *removal) {
  Experiment *experiment = NULL;
  do {
    experiment = catalogue_next(removal->request.api->catalogue, experiment);
  } while (experiment && experiment->entry.owner != removal->account->user);
  expect(removal, settle_work);
  removal->experiments = (Waiter){experiment_arrives};
  if (experiment && removal->heir) {
    experiment_hand_over(experiment, removal->heir, &removal->experiments);
  } else if (experiment) {
    experiment_delete(experiment, &removal->experiments);
  } else if (removal->heir) {
    use_store(removal, write_removal, settle_removal);
  } else {
    find_sessions(removal);
  }
}

void removal_resume(Api *api) {
  Removal *removal = api->removals;
  if (removal && removal->awaits_calls && removal->account->used.of[QUOTA_CALLS] == 0) {
    removal->awaits_calls = false;
    settle_work(removal);
  }
}

static void await_calls(Removal *removal) {
  Removal *later = NULL;
  Removal *next = NULL;
  DL_FOREACH_SAFE (removal->next, later, next) {
    if (later->request.account == removal->account) { // it would wait for this one in turn
      later->failed = !FAIL(&later->error, ERROR_UNAUTHORIZED, "", "the token has been revoked");
      finish(later);
    }
  }
  removal->awaits_calls = true;
  removal_resume(removal->request.api);
}

static bool write_revocation(Write *write, Store *store, Error *error) {
  return store_set_token(store, removal_of(write)->account->user, NULL, error);
}

static bool read_parties(Removal *removal, Error *error) {
  const Request *request = &removal->request;
  Accounts *accounts = &request->api->sessions->accounts;
  bool transfers = strcmp(param_text(request, "work"), "transfer") == 0;
  const User *user = request_find_user(request, "name", error);
  const User *heir = user ? request_find_user(request, "to", error) : NULL;
  if (!heir) {
    return false;
  }
  if (user->id == OWNER || user->id == request->caller.user) {
    return FAIL(error, ERROR_CONFLICT, "name", "%s",
                user->id == OWNER ? "the owner cannot be removed" : "ask another admin to do that");
  }
  if (param_text(request, "to") && (!transfers || heir == user)) {
    return FAIL(error, ERROR_INVALID, "to", "to names another user, and goes with \"transfer\"");
  }
  log_change(request,
             transfers ? "removing a user, and keeping their work"
                       : "removing a user and their work",
             user->name);
  return (!transfers || (removal->heir = accounts_get(accounts, heir->id, error))) &&
         (removal->account = accounts_get(accounts, user->id, error));
}

static void begin(Removal *removal) {
  if (sessions_check_open(removal->request.api->sessions, &removal->error) &&
      read_parties(removal, &removal->error)) {
    removal->account->leaving = true;
    use_store(removal, write_revocation, await_calls);
  } else {
    removal->failed = true;
    finish(removal);
  }
}

static void remove_user(const Request *request) {
  Removal *removal = request_allocate(request, sizeof *removal);
  if (removal) {
    removal->request = *request;
    DL_APPEND(request->api->removals, removal);
    if (request->api->removals == removal) {
      begin(removal);
    }
  }
}

const Method user_remove_methods[] = {{"user.remove", remove_user, ALLOW_ADMINS}, {0}};
