// Whatever is done to a group is one job on each member, so it takes its turn among the calls that
// name the members. A join waits for those jobs, and later for whatever each stage starts.
//
//   submit ---> each member's job ---> begin ---> stage ---> ... ---> end ---> each member's job
//               gets its session                                               ends
//
// From `begin` to `end` it has every member to itself. As with a Job, each stage is called on the
// loop, and ends by calling one of the functions below.
#pragma once

#include "scheduler/split_task.h"
#include "sessions/groups.h"
#include "sessions/sessions.h"

typedef struct GroupJob GroupJob;

typedef void GroupStage(GroupJob *job);
// Each is called again while it is unfinished, as a JobWork is.
typedef Work GroupWork(GroupJob *job, TimeBudget *time_budget, Error *error);
typedef Work MemberWork(GroupJob *job, size_t index, TimeBudget *time_budget, Error *error);

// It moves part->next past the members that it finishes.
typedef Work PartWork(GroupJob *job, Part *part, TimeBudget *time_budget, Error *error);

typedef struct {
  GroupJob *whole;
  Session *session; // NULL unless the job has it
  Job job;
} Member;

struct GroupJob {
  GroupStage *begin;
  // Called once, last, with NULL on success. The job's memory is its owner's again.
  void (*end)(GroupJob *job, const Error *error);
  // Asked before a move, and between its slices.
  bool (*may_go_on)(GroupJob *job, Error *error);
  int64_t user;
  const void *caller;
  Budget *budget; // the user's
  bool deletes;   // so no member is loaded, and those that have gone are passed over

  Sessions *all;
  Group *group; // NULL until a new group is established
  Member *members;
  size_t count;
  Error error;

  // The job's own.
  Join join;
  GroupStage *then;       // when the join ends
  GroupStage *afterwards; // of a function below that takes several steps
  SplitTask split;
  GroupWork *work;
  MemberWork *member_work;
  PartWork *part_work;
  double move_cost;
  Write write;
  bool queued; // it had to wait for a member
  bool began_moving;
};

void group_submit(Group *group, Presence *presence, GroupJob *job);
// Submits the job to `count` pending sessions, for it to fill and establish.
void group_job_create(Sessions *all, const NewSession *wanted, size_t count, GroupJob *job);

static inline Session *group_job_member(const GroupJob *job, size_t index) {
  return job->members[index].session;
}

// As job_compute.
void group_job_compute(GroupJob *job, double cost, GroupWork *work, GroupStage *then);
// The same for each member, on several workers at once if there is enough to do.
void group_job_compute_each(GroupJob *job, double cost, MemberWork *work, GroupStage *then);
// The same for work that moves the members, which must be followed by group_job_count_step.
void group_job_move(GroupJob *job, double cost, PartWork *work, GroupStage *then);
// Not a stage's end. Takes over `reply`, the answer to a retry of the call with this fingerprint.
void group_job_count_step(GroupJob *job, uint64_t fingerprint, GroupReply *reply);

// Whether the group's deletion is the next call that each member has to serve.
bool group_job_precedes_deletion(const GroupJob *job);

// Each is one transaction, for the group and all of its members.
void group_job_establish(GroupJob *job, GroupStage *then);
void group_job_delete(GroupJob *job, GroupStage *then);

void group_job_succeed(GroupJob *job);
// With job->error.
void group_job_fail(GroupJob *job);
