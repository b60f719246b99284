#include "api/group_call.h"

#include "api/things.h"
#include "base/random.h"
#include "codec/identifier.h"

#include <inttypes.h>
#include <stdio.h>

static void end_call(GroupJob *job, const Error *error) {
  GroupCall *call = (GroupCall *)job;
  if (call->kind->clear) {
    call->kind->clear(call);
  }
  if (error && error->kind == ERROR_TICK_MISMATCH) {
    char details[48];
    snprintf(details, sizeof details, "\"step\":%" PRId64, job->group->row.step);
    request_fail(&call->request, error, details);
  } else {
    request_end(&call->request, error);
  }
  free(call);
}

static bool may_go_on(GroupJob *job, Error *error) {
  const Request *request = group_request(job);
  // A move goes on without its caller, who may come back for the reply, unless a deletion follows.
  bool is_abandoned = !request_client(request) && group_job_precedes_deletion(job);
  if (request->account->leaving || is_abandoned) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "the caller has gone");
  }
  return true;
}

Group *group_find(const Request *request) {
  const char *name = param_text(request, "group");
  uint64_t id = 0;
  Group *group = hex_read(name, &id) ? groups_find(request->api->sessions, (int64_t)id) : NULL;
  Error error;
  if (group) {
    Thing thing = thing_of_group(group);
    if (request_check(request, &thing, &error)) {
      return group;
    }
  } else {
    no_such_thing(THING_GROUP, name, &error);
  }
  request_end(request, &error);
  return NULL;
}

GroupCall *group_call_prepare(const Request *request, const GroupCallKind *kind) {
  GroupCall *call = request_allocate(request, kind->size);
  if (call) {
    call->job.begin = kind->begin;
    call->job.end = end_call;
    call->job.may_go_on = may_go_on;
    call->job.user = request->caller.user;
    call->job.caller = rpc_call_peer(request->call);
    call->job.budget = &request->account->models.budget;
    call->job.deletes = kind->deletes;
    call->request = *request;
    call->kind = kind;
  }
  return call;
}

void group_call_start(const Request *request, const GroupCallKind *kind) {
  Group *group = group_find(request);
  GroupCall *call = group ? group_call_prepare(request, kind) : NULL;
  if (call) {
    group_submit(group, request_client(request)->presence, &call->job);
  }
}

bool group_call_read_list(GroupJob *job, const char *name, const cJSON **first) {
  const cJSON *given = json_member(group_request(job)->params, name);
  size_t count = cJSON_IsArray(given) ? (size_t)cJSON_GetArraySize(given) : 1;
  *first = cJSON_IsArray(given) ? given->child : given;
  return !given || count == job->count ||
         FAIL(&job->error, ERROR_INVALID, name,
              "%s needs one item for each of the %zu members, and has %zu", name, job->count,
              count);
}

uint64_t member_seed(uint64_t seed, size_t index) {
  return (seed + index) & SEED_MAX;
}

void write_group_ids(JsonWriter *result, const Group *group) {
  json_string(json_at(result, "group"), hex_of((uint64_t)group->row.id).text);
  json_open_list(json_at(result, "sessions"));
  for (size_t i = 0; i < group->row.count; i++) {
    json_string(result, hex_of((uint64_t)group_member_id(group, i)).text);
  }
  json_close_list(result);
}
