// user.add, list, get, set, renew and revoke.
#include "api/user.h"

#include "api/call_task.h"
#include "api/methods.h"
#include "log/log.h"

const User *request_find_user(const Request *request, const char *param, Error *error) {
  const Directory *directory = &request->api->access->directory;
  const char *name = param_text(request, param);
  const User *user = name ? directory_user_named(directory, name)
                          : directory_user(directory, request->caller.user);
  if (!user) {
    error_set(error, ERROR_NOT_FOUND, param, "there is no user \"%s\"", name);
  } else if (user->id != request->caller.user &&
             !access_check_role(request->caller, ALLOW_ADMINS, error)) {
    return NULL;
  }
  return user;
}

void log_change(const Request *request, const char *message, const char *name) {
  LOG(LOG_INFO, message, "user", name, "by",
      access_user_name(request->api->access, request->caller.user).text);
}

static bool names_admin(const Request *request) {
  const char *role = param_text(request, "role");
  return role && strcmp(role, "admin") == 0;
}

static void write_amount(JsonWriter *result, Quota quota, int64_t amount) {
  json_at(result, quota_words[quota]);
  if (amount == QUOTA_NONE) {
    json_null(result);
  } else {
    json_integer(result, amount);
  }
}

// `holdings` may be NULL.
static void write_user(const Request *request, const User *user, const int64_t *holdings) {
  JsonWriter *result = rpc_result(request->call);
  Sessions *sessions = request->api->sessions;
  Error none; // every user in the directory has an account
  const Account *account = accounts_get(&sessions->accounts, user->id, &none);
  json_open_object(result);
  json_string(json_at(result, "name"), user->name);
  json_string(json_at(result, "role"), role_words[user->role]);
  if (account && (request->caller.role == ROLE_ADMIN || request->caller.user == user->id)) {
    json_boolean(json_at(result, "revoked"), user->key.caller.role == ROLE_NONE);
    json_open_object(json_at(result, "usage"));
    for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
      write_amount(result, quota, account_used(account, quota));
    }
    json_close_object(result);
    json_open_object(json_at(result, "quotas"));
    for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
      write_amount(result, quota, user->quotas.of[quota]);
    }
    json_close_object(result);
    json_double(json_at(result, "cpu_seconds"),
                (double)scheduler_spent(sessions->scheduler, user->id) / 1e9);
  }
  if (holdings) {
    json_open_object(json_at(result, "holdings"));
    for (size_t i = 0; i < HOLDING_COUNT; i++) {
      json_integer(json_at(result, holding_words[i]), holdings[i]);
    }
    json_close_object(result);
  }
  json_close_object(result);
}

typedef struct {
  CallTask task;
  int64_t user, holdings[HOLDING_COUNT];
} Count;

static bool count_holdings(CallTask *task, Error *error) {
  Count *count = (Count *)task;
  return store_count_holdings(call_task_store(task), count->user, count->holdings, error);
}

static void write_counted(CallTask *task) {
  const Count *count = (Count *)task;
  const User *user = directory_user(&task->request.api->access->directory, count->user);
  if (user) {
    write_user(&task->request, user, count->holdings);
  }
}

static void get_user(const Request *request) {
  Error error;
  const User *user = request_find_user(request, "name", &error);
  if (!user) {
    request_end(request, &error);
    return;
  }
  if (!param_flag(request, "holdings")) {
    write_user(request, user, NULL);
    request_end(request, NULL);
    return;
  }
  static const CallTaskKind kind = {sizeof(Count), count_holdings, NULL, write_counted};
  Count *count = (Count *)call_task_prepare(request, &kind);
  if (count) {
    count->user = user->id;
    call_task_submit(&count->task);
  }
}

static void list_users(const Request *request) {
  const User **users = directory_list_users(&request->api->access->directory);
  Error error;
  if (!users) {
    (void)FAIL_NO_MEMORY(&error);
    request_end(request, &error);
    return;
  }
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_open_list(json_at(result, "users"));
  for (const User **user = users; *user; user++) {
    write_user(request, *user, NULL);
  }
  json_close_list(result);
  json_close_object(result);
  free((void *)users);
  request_end(request, NULL);
}

typedef struct {
  CallTask task;
  int64_t user;
  Secret secret;
} Change;

static void log_changed(const CallTask *task, const char *message) {
  const Request *request = &task->request;
  log_change(request, message, access_user_name(request->api->access, ((Change *)task)->user).text);
}

static void write_token(CallTask *task) {
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  json_string(json_at(result, "token"), ((Change *)task)->secret.text);
  json_close_object(result);
}

bool add_user_with_token(const Request *request, Store *store, const char *name, Secret *secret,
                         Error *error) {
  *secret = secret_make();
  Digest digest = token_digest(secret->text);
  bool added = false;
  bool stored =
      store_add_user(store, &(UserRow){0, name, names_admin(request), &digest}, &added, error);
  *secret = added ? *secret : (Secret){0};
  return stored;
}

static bool store_one(CallTask *task, Store *store, Error *error) {
  const char *name = param_text(&task->request, "name");
  Secret *secret = &((Change *)task)->secret;
  if (!user_name_check(name, error) ||
      !add_user_with_token(&task->request, store, name, secret, error)) {
    return false;
  }
  if (!secret->text[0]) {
    return FAIL(error, ERROR_CONFLICT, "name", "there is a user \"%s\" already", name);
  }
  return store_check_users(store, error);
}

static void report_added(CallTask *task) {
  log_change(&task->request, "added a user", param_text(&task->request, "name"));
  write_token(task);
}

static void add_user(const Request *request) {
  static const CallTaskKind kind = {sizeof(Change), NULL, store_one, report_added,
                                    .changes_access = true};
  call_task_start(request, &kind);
}

// `owner_refusal` is why this cannot be done to the owner. On failure, it ends the call.
static Change *prepare_change(const Request *request, const CallTaskKind *kind,
                              const char *owner_refusal) {
  Error error;
  const User *user = request_find_user(request, "name", &error);
  if (user && user->id == OWNER) {
    error_set(&error, ERROR_CONFLICT, "name", "%s", owner_refusal);
    user = NULL;
  }
  if (!user) {
    request_end(request, &error);
    return NULL;
  }
  Change *change = (Change *)call_task_prepare(request, kind);
  if (change) {
    change->user = user->id;
  }
  return change;
}

static bool store_settings(CallTask *task, Store *store, Error *error) {
  const Request *request = &task->request;
  const cJSON *quotas = json_member(request->params, "quotas");
  JsonWriter writer = {0};
  json_tree(&writer, quotas ? quotas : &(cJSON){.type = cJSON_Object});
  char *patch = json_take(&writer);
  const bool *admin = param_text(request, "role") ? &(bool){names_admin(request)} : NULL;
  if (!patch) {
    return FAIL_NO_MEMORY(error);
  }
  bool stored = store_change_user(store, ((Change *)task)->user, admin, patch, error);
  free(patch);
  return stored;
}

static void write_changed(CallTask *task) {
  log_changed(task, "changed a user's role or quotas");
  const User *user = directory_user(&task->request.api->access->directory, ((Change *)task)->user);
  if (user) {
    write_user(&task->request, user, NULL);
  }
}

static void set_user(const Request *request) {
  static const CallTaskKind kind = {sizeof(Change), NULL, store_settings, write_changed,
                                    .changes_access = true};
  Change *change = prepare_change(request, &kind, "the owner is always an admin, with no quotas");
  if (change) {
    call_task_submit(&change->task);
  }
}

static const char owner_token_is_a_file[] =
    "the owner's token is the file \"token\" in the data folder; to replace it, delete that and "
    "restart the daemon";

static bool store_token(CallTask *task, Store *store, Error *error) {
  const Change *change = (Change *)task;
  Digest digest = token_digest(change->secret.text);
  return store_set_token(store, change->user, *change->secret.text ? &digest : NULL, error);
}

static void report_renewed(CallTask *task) {
  log_changed(task, "renewed a token");
  write_token(task);
}

static void renew_token(const Request *request) {
  static const CallTaskKind kind = {sizeof(Change), NULL, store_token, report_renewed,
                                    .changes_access = true};
  Change *change = prepare_change(request, &kind, owner_token_is_a_file);
  if (!change) {
    return;
  }
  change->secret = secret_make();
  if (change->user == request->caller.user) {
    request_client(request)->renewed = token_digest(change->secret.text);
  }
  call_task_submit(&change->task);
}

static void report_revoked(CallTask *task) {
  log_changed(task, "revoked a token");
}

static void revoke_token(const Request *request) {
  static const CallTaskKind kind = {
      sizeof(Change), NULL, store_token, report_revoked, .changes_access = true, .deletes = true};
  Change *change = prepare_change(request, &kind, owner_token_is_a_file);
  if (change) {
    call_task_submit(&change->task);
  }
}

const Method user_methods[] = {
    {"user.add", add_user, ALLOW_ADMINS},
    {"user.list", list_users},
    {"user.get", get_user},
    {"user.set", set_user, ALLOW_ADMINS},
    {"user.renew", renew_token},
    {"user.revoke", revoke_token, ALLOW_ADMINS},
    {0},
};
