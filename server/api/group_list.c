// group.get, list and delete.
#include "api/call_task.h"
#include "api/group_call.h"
#include "api/methods.h"
#include "api/page.h"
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

typedef struct {
  CallTask task;
  Page page;
} Listing;

static bool read_shared(CallTask *task, Error *error) {
  return page_add_shared(&((Listing *)task)->page, &task->request, THING_GROUP, NOBODY, error);
}

static void add_all(Page *page, const Groups *groups) {
  for (size_t i = groups_rank(groups, page->below); i > 0 && page->count < page->wanted; i--) {
    page->ids[page->count++] = groups->items[i - 1]->row.id;
  }
}

static void add_own(Page *page, Sessions *sessions, const Account *account) {
  const Group *group = groups_find(sessions, page->below);
  group = group && group->account == account ? group : account->groups;
  for (size_t end = page->count + page->wanted; group && page->count < end; group = group->next) {
    if (group->row.id < page->below) {
      page->ids[page->count++] = group->row.id;
    }
  }
}

static void write_page(CallTask *task) {
  const Request *request = &task->request;
  Sessions *sessions = request->api->sessions;
  Page *page = &((Listing *)task)->page;
  if (request->caller.role == ROLE_ADMIN) {
    add_all(page, &sessions->groups);
  } else {
    add_own(page, sessions, request->account);
  }
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_open_list(json_at(result, "groups"));
  for (size_t i = 0, count = page_sort(page); i < count; i++) {
    const Group *group = groups_find(sessions, page->ids[i]);
    Thing thing = group ? thing_of_group(group) : (Thing){0};
    if (group && access_can_see(request->api->access, request->caller, &thing)) {
      json_open_object(result);
      json_string(json_at(result, "group"), hex_of((uint64_t)group->row.id).text);
      write_facts(request, group);
      json_close_object(result);
    }
  }
  json_close_list(result);
  page_write_next(page, result);
  json_close_object(result);
}

static void clear_listing(CallTask *task) {
  free(((Listing *)task)->page.ids);
}

static void list_groups(const Request *request) {
  static const CallTaskKind of_admin = {sizeof(Listing), NULL, NULL, write_page, clear_listing};
  static const CallTaskKind of_member = {sizeof(Listing), read_shared, NULL, write_page,
                                         clear_listing};
  Page page;
  Error error;
  if (!page_start(&page, request, 2, &error)) {
    request_end(request, &error);
    return;
  }
  CallTask *task =
      call_task_prepare(request, request->caller.role == ROLE_ADMIN ? &of_admin : &of_member);
  if (task) {
    ((Listing *)task)->page = page;
    call_task_submit(task);
  } else {
    free(page.ids);
  }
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
  static const GroupCallKind kind = {sizeof(GroupCall), begin_delete, .deletes = true};
  group_call_start(request, &kind);
}

const Method group_list_methods[] = {
    {"group.get", get_group, ALLOW_GUESTS},
    {"group.list", list_groups},
    {"group.delete", delete_group},
    {0},
};
