// user.remove. The user's row goes last, so a removal that is cut short can be asked for again.
// Removals run one at a time, so that no work is handed to a user who is leaving too.
//
//   revoke the ---> wait for their ---> delete or hand over ---> delete their sessions, ---> remove
//     token          calls to end        each experiment         a page at a time          the row
//                                              |                                              ^
//                                              +------------- with a new owner ---------------+
#include "api/methods.h"
#include "api/user.h"

#include <utlist.h>

enum { SESSIONS_AT_ONCE = 256 };

typedef struct Removal Removal;
typedef void Stage(Removal *removal);

struct Removal {
  Request request;
  Account *account, *new_owner; // no new owner if the work is to be deleted

  Join join;
  Stage *then; // when the join ends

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

static void finish(Removal *removal, const Error *error) {
  Api *api = removal->request.api;
  bool was_first = api->removals == removal;
  DL_DELETE(api->removals, removal); // NOLINT(clang-analyzer-*): it is in the list
  if (removal->account && error) {
    removal->account->leaving = false;
  }
  request_end(&removal->request, error);
  free(removal);
  if (was_first && api->removals) {
    begin(api->removals);
  }
}

static void after_join(Join *join, const Error *error) {
  Removal *removal = CONTAINER_OF(join, Removal, join);
  if (error) {
    finish(removal, error);
  } else {
    removal->then(removal);
  }
}

static void begin_waiting(Removal *removal, Stage *then) {
  removal->then = then;
  join_begin(&removal->join, after_join);
}

static Removal *removal_of(Write *write) {
  return CONTAINER_OF(write, Removal, write);
}

static void write_arrives(Write *write, const Error *error) {
  join_arrive(&removal_of(write)->join, error);
}

static void use_store(Removal *removal, bool (*run)(Write *, Store *, Error *), Stage *then) {
  begin_waiting(removal, then);
  removal->write = (Write){run, write_arrives, .deletes = true, .followed = true};
  disk_write(&removal->request.api->sessions->disk, &removal->write);
}

static bool write_removal(Write *write, Store *store, Error *error) {
  const Removal *removal = removal_of(write);
  return store_remove_user(store, removal->account->user,
                           removal->new_owner ? removal->new_owner->user : NOBODY, error);
}

static void settle_removal(Removal *removal) {
  if (removal->new_owner) {
    sessions_hand_over(removal->account, removal->new_owner);
  }
  while (removal->account->groups) {
    groups_remove(removal->account->groups);
  }
  finish(removal, NULL);
}

static void deletion_arrives(Job *job, const Error *error) {
  bool is_gone = !error || error->kind == ERROR_NOT_FOUND;
  join_arrive(&((struct Deletion *)job)->removal->join, is_gone ? NULL : error);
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
  begin_waiting(removal, find_sessions);
  for (size_t i = 0; i < count; i++) {
    Job job = {begin_deletion,
               deletion_arrives,
               .priority = PRIORITY_CALL,
               .user = removal->request.caller.user,
               .caller = rpc_call_peer(removal->request.call),
               .effect = JOB_DELETES};
    removal->deletions[i] = (struct Deletion){job, removal};
    join_add(&removal->join);
    sessions_submit(sessions, removal->rows[i].id, NULL, &removal->deletions[i].job);
  }
  join_arrive(&removal->join, NULL);
}

static void experiment_arrives(Waiter *waiter, const Experiment *experiment, const Error *error) {
  (void)experiment;
  join_arrive(&CONTAINER_OF(waiter, Removal, experiments)->join, error);
}

// One experiment at a time, and then the sessions.
static void dispose_of_work(Removal *removal) {
  Experiment *experiment = NULL;
  do {
    experiment = catalogue_next(removal->request.api->catalogue, experiment);
  } while (experiment && experiment->entry.owner != removal->account->user);
  if (!experiment && removal->new_owner) {
    use_store(removal, write_removal, settle_removal);
    return;
  }
  if (!experiment) {
    find_sessions(removal);
    return;
  }
  begin_waiting(removal, dispose_of_work);
  removal->experiments = (Waiter){experiment_arrives};
  if (removal->new_owner) {
    experiment_hand_over(experiment, removal->new_owner, &removal->experiments);
  } else {
    experiment_delete(experiment, &removal->experiments);
  }
}

static void await_calls(Removal *removal) {
  // A removal that the leaving user asked for is a call of theirs, and it waits for this one.
  Removal *later = NULL;
  Removal *next = NULL;
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): `next` is read before `later` is freed
  DL_FOREACH_SAFE (removal->next, later, next) {
    if (later->request.account == removal->account) {
      finish(later, &(Error){ERROR_UNAUTHORIZED, "", "the token has been revoked"});
    }
  }
  if (removal->account->used.of[QUOTA_CALLS] == 0) {
    dispose_of_work(removal);
    return;
  }
  begin_waiting(removal, dispose_of_work);
  removal->account->awaits_calls = &removal->join;
}

static bool write_revocation(Write *write, Store *store, Error *error) {
  return store_set_token(store, removal_of(write)->account->user, NULL, error);
}

static bool read_users(Removal *removal, Error *error) {
  const Request *request = &removal->request;
  Accounts *accounts = &request->api->sessions->accounts;
  bool transfers = strcmp(param_text(request, "work"), "transfer") == 0;
  const User *user = request_find_user(request, "name", error);
  const User *new_owner = user ? request_find_user(request, "to", error) : NULL;
  if (!new_owner) {
    return false;
  }
  if (user->id == OWNER || user->id == request->caller.user) {
    return FAIL(error, ERROR_CONFLICT, "name", "%s",
                user->id == OWNER ? "the owner cannot be removed"
                                  : "you cannot remove yourself; ask another admin");
  }
  if (param_text(request, "to") && (!transfers || new_owner == user)) {
    return FAIL(error, ERROR_INVALID, "to",
                "\"to\" must name another user, and needs \"work\": \"transfer\"");
  }
  log_change(request,
             transfers ? "removing a user, and keeping their work"
                       : "removing a user and their work",
             user->name);
  if (transfers) {
    removal->new_owner = accounts_get(accounts, new_owner->id, error);
    if (!removal->new_owner) {
      return false;
    }
  }
  removal->account = accounts_get(accounts, user->id, error);
  return removal->account != NULL;
}

static void begin(Removal *removal) {
  Error error;
  if (!sessions_check_open(removal->request.api->sessions, &error) ||
      !read_users(removal, &error)) {
    finish(removal, &error);
    return;
  }
  removal->account->leaving = true;
  use_store(removal, write_revocation, await_calls);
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
