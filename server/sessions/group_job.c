#include "sessions/group_job.h"

#include "sessions/internal.h"

#include <stdio.h>

// In nanoseconds. A group's step may keep the loop for longer than a session's, since it stands for
// many, and a trainer that waits for it would lose a fifth of its speed to the hop.
static const double loop_allowance = SLICE_NANOSECONDS / 4.0;
static const double long_move = 50e6;
enum { PARTS_MAX = 64 };

static void note_failure(GroupJob *job, const Error *error) {
  if (!job->failed) {
    job->failed = true;
    job->error = *error;
  }
}

// A stage starts any number of things between `expect` and `arrive`, and counts each in `awaited`.
static void expect(GroupJob *job, GroupStage *then) {
  job->awaited = 1;
  job->then = then;
}

static void arrive(GroupJob *job) {
  if (--job->awaited == 0) {
    (job->failed ? group_job_fail : job->then)(job);
  }
}

static Member *member_of(Job *job) {
  return CONTAINER_OF(job, Member, job);
}

static Job *await_member(GroupJob *job, size_t index) {
  job->awaited++;
  return &job->members[index].job;
}

static void member_arrives(Job *job) {
  Member *member = member_of(job);
  member->session = job->session;
  arrive(member->whole);
}

static void member_ends(Job *job, const Error *error) {
  Member *member = member_of(job);
  GroupJob *whole = member->whole;
  Session *session = member->session;
  member->session = NULL;
  if (session) {
    session->journal.held = false;
  }
  if (session && session->residence == RESIDENCE_PENDING) {
    session_abandon(session);
  }
  if (!whole) {
    return;
  }
  if (session || error->kind != ERROR_NOT_FOUND) {
    note_failure(whole, error);
  } else if (!whole->row_only) {
    Error missing;
    error_set(&missing, ERROR_NOT_FOUND, "group", "%s has been deleted",
              whole->group->listed ? "a member of the group" : "the group");
    note_failure(whole, &missing);
  }
  arrive(whole);
}

static bool prepare_members(GroupJob *job, Sessions *all, size_t count) {
  job->all = all;
  expect(job, job->begin);
  // With no memory left, it must still be possible to delete.
  if (job->row_only && job->group->deletions++ == 0) {
    budget_charge(job->budget, count * sizeof(Member));
  } else if (!budget_claim(job->budget, count * sizeof(Member), &job->error)) {
    return false;
  }
  if (!(job->members = malloc(count * sizeof(Member)))) {
    budget_refund(job->budget, count * sizeof(Member));
    return FAIL_NO_MEMORY(&job->error);
  }
  job->count = count;
  for (Member *member = job->members; member < job->members + count; member++) {
    member->whole = job;
    member->session = NULL;
    memset(&member->job, 0, offsetof(Job, error)); // most of a job is its error
    member->job.begin = member_arrives;
    member->job.end = member_ends;
    member->job.priority = PRIORITY_CALL;
    member->job.user = job->user;
    member->job.caller = job->row_only ? job->caller : NULL; // a move is never seen half done
    member->job.row_only = job->row_only;
    member->job.effect = job->row_only ? JOB_DELETES : JOB_CHANGES;
  }
  return true;
}

void group_submit(Group *group, Presence *presence, GroupJob *job) {
  job->group = group_hold(group);
  group->used_at = uv_now(group->all->loop);
  job->failed = !prepare_members(job, group->all, group->row.count);
  for (size_t i = 0; i < job->count; i++) {
    sessions_submit(group->all, group_member_id(group, i), presence, await_member(job, i));
  }
  job->queued = job->awaited > 1;
  arrive(job);
}

void group_job_create(Sessions *all, const NewSession *wanted, size_t count, GroupJob *job) {
  job->failed = !prepare_members(job, all, count);
  for (size_t i = 0; i < job->count && !job->failed; i++) {
    Session *session = sessions_create(all, wanted, &job->error);
    if (!(job->failed = !session)) {
      session_submit(session, await_member(job, i));
    }
  }
  arrive(job);
}

bool group_job_is_in_vain(const GroupJob *job) {
  for (const Member *member = job->members; member < job->members + job->count; member++) {
    Job *later = member->job.next;
    while (later && later->priority != PRIORITY_CALL) {
      later = later->next;
    }
    if (!later || later->end != member_ends || !later->row_only) {
      return false;
    }
  }
  return true;
}

static bool part_may_go_on(Job *lead) {
  GroupJob *job = member_of(lead)->whole;
  if (job->failed) { // in another part
    lead->error = job->error;
    return false;
  }
  return job->may_go_on(job, &lead->error);
}

static void compute_on(GroupJob *job, size_t index, double cost, JobWork *work) {
  Job *lead = await_member(job, index);
  // A whole queue of calls may begin in one turn of the loop.
  lead->loop_allowance = job->queued ? 0 : loop_allowance;
  lead->may_go_on = job->began_moving ? part_may_go_on : NULL;
  job_compute(lead, cost, work, member_arrives);
}

static Work work_on_whole(Job *lead, TimeBudget *time_budget) {
  GroupJob *job = member_of(lead)->whole;
  return job->work(job, time_budget, &lead->error);
}

void group_job_compute(GroupJob *job, double cost, GroupWork *work, GroupStage *then) {
  job->work = work;
  expect(job, then);
  compute_on(job, 0, cost, work_on_whole);
  arrive(job);
}

static Work work_on_part(Job *lead, TimeBudget *time_budget) {
  Member *part = member_of(lead);
  GroupJob *job = part->whole;
  for (; part->next < part->end; part->next++) {
    Work work = time_budget->left > 0 ? job->member_work(job, part->next, time_budget, &lead->error)
                                      : WORK_UNFINISHED;
    if (work != WORK_DONE) {
      return work;
    }
  }
  return WORK_DONE;
}

void group_job_compute_each(GroupJob *job, double cost, MemberWork *work, GroupStage *then) {
  double most_parts = fmin(PARTS_MAX, (double)job->count);
  size_t parts = (size_t)fmax(1, fmin(most_parts, cost / (2 * loop_allowance)));
  job->member_work = work;
  expect(job, then);
  for (size_t part = 0; part < parts; part++) {
    size_t first = part * job->count / parts;
    job->members[first].next = first;
    job->members[first].end = (part + 1) * job->count / parts;
    compute_on(job, first, cost, work_on_part);
  }
  arrive(job);
}

static void begin_moving(GroupJob *job) {
  job->group->moving = job->began_moving = true;
  group_job_compute_each(job, job->move_cost, job->member_work, job->afterwards);
}

void group_job_move(GroupJob *job, double cost, MemberWork *work, GroupStage *then) {
  job->move_cost = cost;
  job->member_work = work;
  job->afterwards = then;
  expect(job, begin_moving);
  job->failed = !job->may_go_on(job, &job->error);
  // Nothing is saved during a move, so the steps before a long one must not wait for its end.
  for (size_t i = 0; cost > long_move && i < job->count; i++) {
    session_hold(group_job_member(job, i), job->count);
    job_save(await_member(job, i), member_arrives);
  }
  arrive(job);
}

void group_job_count_step(GroupJob *job, uint64_t fingerprint, GroupReply *reply) {
  Group *group = job->group;
  group_reply_release(group->reply);
  group->reply = reply;
  group->row.last_call = fingerprint;
  group->row.step++;
  group->unsaved = !group->temporary;
  group->moving = job->began_moving = false;
  for (size_t i = 0; i < job->count; i++) {
    Session *member = group_job_member(job, i);
    if (member) {
      member->unsaved = group->unsaved; // a group is saved by way of its members
      watching_publish(member);
    }
  }
  if (group->save_due) {
    group_save(group);
  }
}

// Once no call can see the members any more, the store keeps the step before. Until then there is
// no way back; the step counts, so that a retry is refused and does not move some members twice.
static void settle_broken_move(GroupJob *job) {
  if (jobs_still_begin(job->all)) {
    group_job_count_step(job, 0, NULL);
    return;
  }
  for (size_t i = 0; i < job->count; i++) {
    Session *member = sessions_find(job->all, group_member_id(job->group, i));
    if (member) {
      member->changed = member->unsaved = false;
    }
  }
}

static void settle_write(Write *write, const Error *error) {
  GroupJob *job = CONTAINER_OF(write, GroupJob, write);
  if (error) {
    note_failure(job, error);
  }
  arrive(job);
}

static bool write_creation(Write *write, Store *store, Error *error) {
  return store_add_group(store, &CONTAINER_OF(write, GroupJob, write)->group->row, error);
}

static void list_group(GroupJob *job) {
  job->group->listed = true;
  job->afterwards(job);
}

void group_job_establish(GroupJob *job, GroupStage *then) {
  const Session *first = group_job_member(job, 0);
  const Spec *spec = &first->simulation.model->spec;
  GroupRow row = {.owner = first->row.owner, .count = job->count, .name = first->row.name};
  snprintf(row.world, sizeof row.world, "%s", spec->world->name);
  snprintf(row.controller, sizeof row.controller, "%s", spec->controller->name);
  if (!account_check(first->account, QUOTA_GROUPS, &job->error) ||
      !(job->group = groups_add(job->all, &row, first->temporary, &job->error))) {
    group_job_fail(job);
    return;
  }
  job->afterwards = then;
  expect(job, list_group);
  disk_begin_together(&job->all->disk);
  for (size_t i = 0; i < job->count; i++) {
    Session *member = group_job_member(job, i);
    member->row.id = group_member_id(job->group, i);
    session_establish(member, await_member(job, i), member_arrives);
  }
  if (!job->group->temporary) {
    job->awaited++;
    job->write = (Write){write_creation, settle_write};
    disk_write(&job->all->disk, &job->write);
  }
  disk_end_together(&job->all->disk);
  arrive(job);
}

static bool write_deletion(Write *write, Store *store, Error *error) {
  const Group *group = CONTAINER_OF(write, GroupJob, write)->group;
  return store_delete_sessions(store, group_member_id(group, 0), group->row.count, error) &&
         store_delete_group(store, group->row.id, error);
}

static void settle_deletion(Write *write, const Error *error) {
  GroupJob *job = CONTAINER_OF(write, GroupJob, write);
  job->group->moving = false;
  for (size_t i = 0; !error && i < job->count; i++) {
    if (group_job_member(job, i)) {
      session_discard(group_job_member(job, i));
    }
  }
  if (!error) {
    job->group->listed = false;
  }
  settle_write(write, error);
}

void group_job_delete(GroupJob *job, GroupStage *then) {
  expect(job, then);
  job->group->moving = true; // so that no save follows the deletion
  job->write = (Write){write_deletion, settle_deletion, .deletes = true};
  if (job->group->temporary) {
    settle_deletion(&job->write, NULL);
  } else {
    disk_write(&job->all->disk, &job->write);
  }
}

// The caller is answered first, and then the members go on to what waits for them.
static void finish(GroupJob *job, const Error *error) {
  Budget *budget = job->budget;
  Group *group = job->group;
  Member *members = job->members;
  size_t count = job->count;
  if (job->row_only) {
    group->deletions--;
  }
  if (job->began_moving) {
    settle_broken_move(job);
  }
  if (group && !group->listed) {
    groups_remove(group);
  }
  job->end(job, error);
  for (size_t i = 0; i < count; i++) {
    Member *member = &members[i];
    if (member->session) {
      member->whole = NULL;
      job_succeed(&member->job);
    }
  }
  budget_refund(budget, count * sizeof *members);
  free(members);
  if (group) {
    group_release(group);
  }
}

void group_job_succeed(GroupJob *job) {
  finish(job, NULL);
}

void group_job_fail(GroupJob *job) {
  finish(job, &job->error);
}
