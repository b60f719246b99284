// share.get, set, link and unlink.
#include "api/call_task.h"
#include "api/experiment.h"
#include "api/methods.h"
#include "api/things.h"
#include "codec/identifier.h"
#include "codec/listed.h"
#include "store/document_rows.h"

typedef struct {
  CallTask task;
  Thing thing; // its owner is NOBODY while that is known only to the store
  Secret secret;
  int64_t link;
} Sharing;

static bool read_kind(const Request *request, ThingKind *kind, Error *error) {
  int named = 0;
  for (ThingKind each = 0; each < THING_KINDS; each++) {
    if (param_text(request, thing_words[each])) {
      *kind = each;
      named++;
    }
  }
  return named == 1 || FAIL(error, ERROR_INVALID, "",
                            "name exactly one of session, group, experiment, map and rule");
}

// Uses only what is in memory. check_thing asks the store about the rest.
static bool locate(const Request *request, Thing *thing, Error *error) {
  Sessions *sessions = request->api->sessions;
  ThingKind kind = THING_SESSION;
  if (!read_kind(request, &kind, error)) {
    return false;
  }
  const char *given = param_text(request, thing_words[kind]);
  uint64_t id = 0;
  if (kind_is_named(kind)) {
    return request_name_document(request, kind, given, thing, error);
  }
  if (!hex_read(given, &id)) {
    return no_such_thing(kind, given, error);
  }
  if (kind == THING_SESSION) {
    const Session *session = sessions_find(sessions, (int64_t)id);
    SessionRow row = {(int64_t)id, session && session->temporary ? session->row.owner : NOBODY};
    *thing = thing_of_session(sessions, request->caller, &row);
    return true;
  }
  const Group *group = kind == THING_GROUP ? groups_find(sessions, (int64_t)id) : NULL;
  const Experiment *experiment = kind == THING_EXPERIMENT ? experiment_named(request) : NULL;
  if (!group && !experiment) {
    return no_such_thing(kind, given, error);
  }
  *thing = group ? thing_of_group(group) : thing_of_experiment(experiment);
  return true;
}

static bool check_thing(CallTask *task, Error *error) {
  const Request *request = &task->request;
  Thing *thing = &((Sharing *)task)->thing;
  if (kind_is_named(thing->kind)) {
    NameEntry entry;
    return store_find_name(call_task_store(task), thing, false, &entry, error) &&
           (*entry.digest ||
            no_such_thing(thing->kind, param_text(request, thing_words[thing->kind]), error));
  }
  if (thing->owner == NOBODY) {
    SessionRow row = {0};
    bool found = store_find_session(call_task_store(task), thing->id, &row, error);
    thing->owner = row.owner;
    session_row_clear(&row);
    if (!found) {
      return false;
    }
  }
  return request_check(request, thing, error);
}

static void write_link_details(JsonWriter *result, Access *access, const Share *link) {
  json_open_object(result);
  json_string(json_at(result, "link"), hex_of((uint64_t)link->id).text);
  json_string(json_at(result, "maker"), access_user_name(access, link->maker).text);
  if (link->created) {
    json_integer(json_at(result, "created"), link->created);
  } else {
    json_null(json_at(result, "created"));
  }
  json_close_object(result);
}

// Whoever may see a group may see its members.
static void write_shared_group(const Request *request, const Thing *thing) {
  const Group *group =
      thing->kind == THING_SESSION ? group_of_member(request->api->sessions, thing->id) : NULL;
  if (!group) {
    return;
  }
  Thing whole = thing_of_group(group);
  if (directory_shares(&request->api->access->directory, &whole)) {
    json_string(json_at(rpc_result(request->call), "group"), hex_of((uint64_t)whole.id).text);
  }
}

static void write_sharing(CallTask *task) {
  Access *access = task->request.api->access;
  const Thing *thing = &((Sharing *)task)->thing;
  JsonWriter *result = rpc_result(task->request.call);
  const Share *shares = directory_shares(&access->directory, thing);
  bool with_all = false;
  json_open_object(result);
  write_owner(&task->request, thing->owner);
  json_open_list(json_at(result, "users"));
  for (const Share *share = shares; share; share = share->next) {
    with_all = with_all || (!share->member && !share_is_link(share));
    if (share->member) {
      json_string(result, access_user_name(access, share->member).text);
    }
  }
  json_close_list(result);
  json_boolean(json_at(result, "all"), with_all);
  json_open_list(json_at(result, "links"));
  for (const Share *share = shares; share; share = share->next) {
    if (share_is_link(share)) {
      json_string(result, hex_of((uint64_t)share->id).text);
    }
  }
  json_close_list(result);
  json_open_list(json_at(result, "link_details"));
  for (const Share *share = shares; share; share = share->next) {
    if (share_is_link(share)) {
      write_link_details(result, access, share);
    }
  }
  json_close_list(result);
  write_shared_group(&task->request, thing);
  json_close_object(result);
}

static void start(const Request *request, const CallTaskKind *kind) {
  Thing thing;
  Error error;
  if (!locate(request, &thing, &error)) {
    request_end(request, &error);
    return;
  }
  Sharing *sharing = (Sharing *)call_task_prepare(request, kind);
  if (sharing) {
    sharing->thing = thing;
    call_task_submit(&sharing->task);
  }
}

static void get_shares(const Request *request) {
  static const CallTaskKind kind = {sizeof(Sharing), check_thing, NULL, write_sharing};
  start(request, &kind);
}

static bool store_members(Sharing *sharing, const char *param, MembersChange change, Store *store,
                          Error *error) {
  const cJSON *names = json_member(sharing->task.request.params, param);
  if (!names) {
    return true;
  }
  JsonWriter writer = {0};
  json_open_list(&writer);
  for (const cJSON *name = first_listed(names); name; name = next_listed(names, name)) {
    int64_t member = access_user_named(sharing->task.request.api->access, name->valuestring);
    if (member == NOBODY) {
      json_writer_free(&writer);
      return FAIL(error, ERROR_NOT_FOUND, param, "there is no user \"%s\"", name->valuestring);
    }
    json_integer(&writer, member);
  }
  json_close_list(&writer);
  char *members = json_take(&writer);
  if (!members) {
    return FAIL_NO_MEMORY(error);
  }
  bool stored = store_change_members(store, &sharing->thing, change, members, error);
  free(members);
  return stored;
}

static bool store_shares(CallTask *task, Store *store, Error *error) {
  Sharing *sharing = (Sharing *)task;
  const cJSON *all = json_member(task->request.params, "all");
  if (!store_members(sharing, "users", MEMBERS_SET, store, error) ||
      !store_members(sharing, "add", MEMBERS_ADD, store, error) ||
      !store_members(sharing, "remove", MEMBERS_REMOVE, store, error)) {
    return false;
  }
  if (all && !store_unshare_with_all(store, &sharing->thing, error)) {
    return false;
  }
  if (cJSON_IsTrue(all) && !store_add_share(store, &(ShareRow){0, sharing->thing}, error)) {
    return false;
  }
  return store_check_shares(store, sharing->thing.owner, error);
}

static void set_shares(const Request *request) {
  static const CallTaskKind kind = {sizeof(Sharing),        check_thing,
                                    store_shares,           write_sharing,
                                    .changes_access = true, .deletes = true};
  start(request, &kind);
}

static bool store_link(CallTask *task, Store *store, Error *error) {
  Sharing *sharing = (Sharing *)task;
  sharing->secret = link_secret_make();
  Digest digest = token_digest(sharing->secret.text);
  ShareRow row = {0, sharing->thing, .digest = &digest, .maker = task->request.caller.user};
  bool stored = store_add_share(store, &row, error);
  sharing->link = row.id;
  return stored && store_check_shares(store, sharing->thing.owner, error);
}

static void write_link(CallTask *task) {
  const Sharing *sharing = (Sharing *)task;
  JsonWriter *result = rpc_result(task->request.call);
  json_open_object(result);
  json_string(json_at(result, "link"), hex_of((uint64_t)sharing->link).text);
  json_string(json_at(result, "token"), sharing->secret.text);
  json_close_object(result);
}

static void make_link(const Request *request) {
  static const CallTaskKind kind = {sizeof(Sharing), check_thing, store_link, write_link,
                                    .changes_access = true};
  start(request, &kind);
}

static bool store_unlinking(CallTask *task, Store *store, Error *error) {
  uint64_t link = 0;
  return store_remove_link(store, &((Sharing *)task)->thing,
                           hex_read(param_text(&task->request, "link"), &link) ? (int64_t)link : 0,
                           error);
}

static void revoke_link(const Request *request) {
  static const CallTaskKind kind = {sizeof(Sharing),        check_thing,
                                    store_unlinking,        write_sharing,
                                    .changes_access = true, .deletes = true};
  start(request, &kind);
}

const Method share_methods[] = {
    {"share.get", get_shares},
    {"share.set", set_shares},
    {"share.link", make_link},
    {"share.unlink", revoke_link},
    {0},
};
