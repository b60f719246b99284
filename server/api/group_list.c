// group.get, list and delete.
#include "api/group_call.h"
#include "api/methods.h"
#include "api/things.h"
#include "codec/identifier.h"

static void write_facts(const Request *request, const Group *group) {
  JsonWriter *result = rpc_result(request->call);
  write_owner(request, group->row.owner);
  json_string(json_at(result, "name"), group->row.name);
  json_string(json_at(result, "world"), group->row.world);
  json_string(json_at(result, "controller"), group->row.controller);
  json_integer(json_at(result, "count"), (int64_t)group->row.count);
  json_integer(json_at(result, "step"), group->row.step);
  json_boolean(json_at(result, "temporary"), group->temporary);
}

static void get_group(const Request *request) {
  const Group *group = group_find(request);
  if (group) {
    JsonWriter *result = rpc_result(request->call);
    json_open_object(result);
    write_group_ids(result, group);
    write_facts(request, group);
    json_close_object(result);
    request_end(request, NULL);
  }
}

static void list_groups(const Request *request) {
  const Groups *groups = &request->api->sessions->groups;
  int64_t below = 0;
  Error error;
  if (!param_page_start(request, &below, &error)) {
    request_end(request, &error);
    return;
  }
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_open_list(json_at(result, "groups"));
  int64_t room = param_integer(request, "limit", 100);
  Hex last = {0};
  for (size_t i = groups_rank(groups, below); i > 0 && room >= 0; i--) {
    const Group *group = groups->items[i - 1];
    Thing thing = thing_of_group(group);
    if (group->listed && access_can_see(request->api->access, request->caller, &thing) &&
        room-- > 0) {
      last = hex_of((uint64_t)group->row.id);
      json_open_object(result);
      json_string(json_at(result, "group"), last.text);
      write_facts(request, group);
      json_close_object(result);
    }
  }
  json_close_list(result);
  json_string(json_at(result, "next"), room < 0 ? last.text : NULL);
  json_close_object(result);
  request_end(request, NULL);
}

static void begin_delete(GroupJob *job) {
  if (job->group->listed) {
    group_job_delete(job, group_job_succeed);
  } else {
    error_set(&job->error, ERROR_NOT_FOUND, "group", "the group has been deleted");
    group_job_fail(job);
  }
}

static void delete_group(const Request *request) {
  static const GroupCallKind kind = {sizeof(GroupCall), begin_delete, .row_only = true};
  group_call_start(request, &kind);
}

const Method group_list_methods[] = {
    {"group.get", get_group, ALLOW_GUESTS},
    {"group.list", list_groups},
    {"group.delete", delete_group},
    {0},
};
