#include "sessions/group_job.h"

#include "sessions/internal.h"
#include "sessions/loop_time.h"

#include <assert.h>
#include <stdio.h>

static const double long_move = 50e6; // nanoseconds
enum { PARTS_MAX = 64 };

static void go_on(GroupJob *job, const Error *error) {
  if (error) {
    job->error = *error;
    group_job_fail(job);
  } else {
    job->then(job);
  }
}

static void after_join(Join *join, const Error *error) {
  go_on(CONTAINER_OF(join, GroupJob, join), error);
}

static void begin_waiting(GroupJob *job, GroupStage *then) {
  job->then = then;
  join_begin(&job->join, after_join);
}

static Member *member_of(Job *job) {
  return CONTAINER_OF(job, Member, job);
}

// The member's job, whose next stage must be member_arrives.
static Job *await_member(GroupJob *job, size_t index) {
  join_add(&job->join);
  return &job->members[index].job;
}

static void member_arrives(Job *job) {
  Member *member = member_of(job);
  member->session = job->session;
  join_arrive(&member->whole->join, NULL);
}

// A member's job ends when it fails, or else when the group's job has ended.
static void member_ends(Job *job, const Error *error) {
  Member *member = member_of(job);
  GroupJob *whole = member->whole;
  Session *session = member->session;
  member->session = NULL;
  if (session) {
    session->journal.held = false;
    if (session->residence == RESIDENCE_PENDING) {
      session_abandon(session);
    }
  }
  if (!whole) {
    return;
  }
  assert(error);
  if (session || error->kind != ERROR_NOT_FOUND) {
    join_arrive(&whole->join, error);
  } else if (whole->deletes) {
    join_arrive(&whole->join, NULL);
  } else {
    Error missing;
    error_set(&missing, ERROR_NOT_FOUND, "group", "%s has been deleted",
              whole->group->listed ? "a member of the group" : "the group");
    join_arrive(&whole->join, &missing);
  }
}

static bool prepare_members(GroupJob *job, size_t count) {
  // With no memory left, it must still be possible to delete.
  if (job->deletes && job->group->deletions++ == 0) {
    budget_charge(job->budget, count * sizeof(Member));
  } else if (!budget_claim(job->budget, count * sizeof(Member), &job->error)) {
    return false;
  }
  job->members = calloc(count, sizeof(Member));
  if (!job->members) {
    budget_refund(job->budget, count * sizeof(Member));
    return FAIL_NO_MEMORY(&job->error);
  }
  job->count = count;
  for (Member *member = job->members; member < job->members + count; member++) {
    member->whole = job;
    member->job.begin = member_arrives;
    member->job.end = member_ends;
    member->job.priority = PRIORITY_CALL;
    member->job.user = job->user;
    member->job.caller = job->deletes ? job->caller : NULL; // a move is never seen half done
    member->job.effect = job->deletes ? JOB_DELETES : JOB_CHANGES;
    member->job.for_group = true;
  }
  return true;
}

void group_submit(Group *group, Presence *presence, GroupJob *job) {
  job->all = group->all;
  job->group = group_hold(group);
  group->used_at = uv_now(group->all->loop);
  if (!prepare_members(job, group->row.count)) {
    group_job_fail(job);
    return;
  }
  begin_waiting(job, job->begin);
  for (size_t i = 0; i < job->count; i++) {
    sessions_submit(group->all, group_member_id(group, i), presence, await_member(job, i));
  }
  job->queued = job->join.awaited > 1;
  join_arrive(&job->join, NULL);
}

void group_job_create(Sessions *all, const NewSession *wanted, size_t count, GroupJob *job) {
  job->all = all;
  if (!prepare_members(job, count)) {
    group_job_fail(job);
    return;
  }
  begin_waiting(job, job->begin);
  for (size_t i = 0; i < job->count && !job->join.failed; i++) {
    Session *session = sessions_create(all, wanted, &job->error);
    if (session) {
      session_submit(session, await_member(job, i));
    } else {
      join_fail(&job->join, &job->error);
    }
  }
  join_arrive(&job->join, NULL);
}

bool group_job_precedes_deletion(const GroupJob *job) {
  for (const Member *member = job->members; member < job->members + job->count; member++) {
    const Job *later = member->job.next;
    while (later && later->priority != PRIORITY_CALL) {
      later = later->next;
    }
    if (!later || !later->for_group || later->effect != JOB_DELETES) {
      return false;
    }
  }
  return true;
}

static GroupJob *job_of_split(SplitTask *split) {
  return CONTAINER_OF(split, GroupJob, split);
}

static bool split_may_go_on(SplitTask *split, Error *error) {
  GroupJob *job = job_of_split(split);
  if (!jobs_still_go_on(job->all)) {
    return sessions_check_open(job->all, error);
  }
  return !job->began_moving || job->may_go_on(job, error);
}

static void after_split(SplitTask *split, const Error *error) {
  go_on(job_of_split(split), error);
}

// A group's step may use the loop for longer than one session's step. Sending it to a worker would
// cost a client that waits for it a fifth of its speed. A step that had to queue gets only the
// usual time, because all the steps in the queue may begin in one turn of the loop.
static bool fits_on_loop(const GroupJob *job, double cost) {
  double most = job->queued ? HOP_NANOSECONDS : LOOP_TURN_NANOSECONDS;
  return cost <= most && loop_time_is_left(group_job_member(job, 0));
}

// Each part must be long enough to be worth sending to a worker. More parts than workers only even
// out the load, so a move has more only if each still fills the engine's lanes.
static size_t count_parts(const GroupJob *job, double cost) {
  double parts = fmin(PARTS_MAX, cost / (2 * LOOP_TURN_NANOSECONDS));
  if (job->began_moving) {
    size_t full_parts = job->count / group_job_member(job, 0)->simulation.model->best_together;
    parts =
        fmin(parts, fmax((double)full_parts, (double)scheduler_thread_count(job->all->scheduler)));
  }
  return (size_t)fmax(1, parts);
}

// Runs job->split.work over the items: on the loop if they are cheap, and what is left on workers.
static void compute(GroupJob *job, double cost, Part items, GroupStage *then) {
  SplitTask *split = &job->split;
  split->done = after_split;
  split->priority = PRIORITY_CALL;
  split->user = job->user;
  split->may_go_on = split_may_go_on;
  job->then = then;
  if (fits_on_loop(job, cost)) {
    Session *first = group_job_member(job, 0);
    TimeBudget time_budget = loop_time_begin(first);
    Work work = split->work(split, &items, &time_budget, &job->error);
    loop_time_end(first, job->user, &time_budget);
    if (work != WORK_UNFINISHED) {
      go_on(job, work == WORK_FAILED ? &job->error : NULL);
      return;
    }
  }
  split_task_start(split, job->all->scheduler, items, count_parts(job, cost));
}

static Work work_on_whole(SplitTask *split, Part *part, TimeBudget *time_budget, Error *error) {
  (void)part;
  GroupJob *job = job_of_split(split);
  return job->work(job, time_budget, error);
}

void group_job_compute(GroupJob *job, double cost, GroupWork *work, GroupStage *then) {
  job->work = work;
  job->split.work = work_on_whole;
  compute(job, cost, (Part){0, 1}, then);
}

static Work work_on_members(SplitTask *split, Part *part, TimeBudget *time_budget, Error *error) {
  GroupJob *job = job_of_split(split);
  for (; part->next < part->end; part->next++) {
    if (time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
    Work work = job->member_work(job, part->next, time_budget, error);
    if (work != WORK_DONE) {
      return work;
    }
  }
  return WORK_DONE;
}

void group_job_compute_each(GroupJob *job, double cost, MemberWork *work, GroupStage *then) {
  job->member_work = work;
  job->split.work = work_on_members;
  compute(job, cost, (Part){0, job->count}, then);
}

static Work work_on_part(SplitTask *split, Part *part, TimeBudget *time_budget, Error *error) {
  GroupJob *job = job_of_split(split);
  return job->part_work(job, part, time_budget, error);
}

static void begin_moving(GroupJob *job) {
  job->group->moving = job->began_moving = true;
  job->split.work = work_on_part;
  compute(job, job->move_cost, (Part){0, job->count}, job->afterwards);
}

void group_job_move(GroupJob *job, double cost, PartWork *work, GroupStage *then) {
  if (!job->may_go_on(job, &job->error)) {
    group_job_fail(job);
    return;
  }
  job->move_cost = cost;
  job->part_work = work;
  job->afterwards = then;
  begin_waiting(job, begin_moving);
  // Nothing is saved during a move, so the steps before a long one are saved first.
  for (size_t i = 0; cost > long_move && i < job->count; i++) {
    session_hold(group_job_member(job, i), job->count);
    job_save(await_member(job, i), member_arrives);
  }
  join_arrive(&job->join, NULL);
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

// A step has failed with only some members moved. If the daemon is stopping, nobody will see them,
// so they are not saved and the store keeps the step before. Otherwise the step counts, so that a
// retry is refused and does not move some members twice.
static void end_failed_move(GroupJob *job) {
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
  join_arrive(&CONTAINER_OF(write, GroupJob, write)->join, error);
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
  begin_waiting(job, list_group);
  disk_begin_together(&job->all->disk);
  for (size_t i = 0; i < job->count; i++) {
    Session *member = group_job_member(job, i);
    member->row.id = group_member_id(job->group, i);
    session_establish(member, await_member(job, i), member_arrives);
  }
  if (!job->group->temporary) {
    join_add(&job->join);
    job->write = (Write){write_creation, settle_write};
    disk_write(&job->all->disk, &job->write);
  }
  disk_end_together(&job->all->disk);
  join_arrive(&job->join, NULL);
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
  begin_waiting(job, then);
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
  assert(job->join.awaited == 0);
  Budget *budget = job->budget;
  Group *group = job->group;
  Member *members = job->members;
  size_t count = job->count;
  if (job->deletes) {
    group->deletions--;
  }
  if (job->began_moving) {
    end_failed_move(job);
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
