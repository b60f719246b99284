// user.add, import, list, get, set, renew and revoke.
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
  amount == QUOTA_NONE ? json_null(result) : json_integer(result, amount);
}

static void write_user(const Request *request, const User *user) {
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
  json_close_object(result);
}

static void get_user(const Request *request) {
  Error error;
  const User *user = request_find_user(request, "name", &error);
  if (user) {
    write_user(request, user);
  }
  request_end(request, user ? NULL : &error);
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
    write_user(request, *user);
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

// Leaves the secret empty if the name is taken.
static bool enrol(const Request *request, Store *store, const char *name, Secret *secret,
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
  return user_name_check(name, error) && enrol(&task->request, store, name, secret, error) &&
         (*secret->text ||
          FAIL(error, ERROR_CONFLICT, "name", "there is a user \"%s\" already", name)) &&
         store_check_users(store, error);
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

typedef struct {
  CallTask task;
  ClassList list;
  Secret secrets[CLASS_LIST_MAX];
} Import;

static bool read_class(CallTask *task, Error *error) {
  return class_list_read(&((Import *)task)->list, param_text(&task->request, "list"),
                         param_text(&task->request, "column"), error);
}

static bool store_class(CallTask *task, Store *store, Error *error) {
  Import *import = (Import *)task;
  bool stored = true;
  for (size_t i = 0; stored && i < import->list.count; i++) {
    stored = enrol(&task->request, store, import->list.names[i], &import->secrets[i], error);
  }
  return stored && store_check_users(store, error);
}

static void write_class(CallTask *task) {
  const Import *import = (Import *)task;
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  json_open_list(json_at(result, "users"));
  for (size_t i = 0; i < import->list.count; i++) {
    if (*import->secrets[i].text) {
      log_change(&task->request, "added a user", import->list.names[i]);
    }
    json_open_object(result);
    json_string(json_at(result, "name"), import->list.names[i]);
    json_string(json_at(result, "token"),
                *import->secrets[i].text ? import->secrets[i].text : NULL);
    json_close_object(result);
  }
  json_close_list(result);
  json_close_object(result);
}

static void clear_class(CallTask *task) {
  class_list_clear(&((Import *)task)->list);
}

static void import_users(const Request *request) {
  static const CallTaskKind kind = {sizeof(Import), read_class,  store_class,
                                    write_class,    clear_class, .changes_access = true};
  call_task_start(request, &kind);
}

// `owner_refusal` is why this cannot be done to the owner. On failure, it ends the call.
static Change *prepare_change(const Request *request, const CallTaskKind *kind,
                              const char *owner_refusal) {
  Error error;
  const User *user = request_find_user(request, "name", &error);
  if (!user || (user->id == OWNER && !FAIL(&error, ERROR_CONFLICT, "name", "%s", owner_refusal))) {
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
  bool stored = (patch || FAIL_NO_MEMORY(error)) &&
                store_change_user(store, ((Change *)task)->user, admin, patch, error);
  free(patch);
  return stored;
}

static void write_changed(CallTask *task) {
  log_changed(task, "changed a user's role or quotas");
  const User *user = directory_user(&task->request.api->access->directory, ((Change *)task)->user);
  if (user) {
    write_user(&task->request, user);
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
    {"user.import", import_users, ALLOW_ADMINS},
    {"user.list", list_users},
    {"user.get", get_user},
    {"user.set", set_user, ALLOW_ADMINS},
    {"user.renew", renew_token},
    {"user.revoke", revoke_token, ALLOW_ADMINS},
    {0},
};
