#include "sessions/turns.h"

#include <assert.h>
#include <utlist.h>

static Job *last_of_caller(const Session *session, const void *caller) {
  if (!session->jobs || !caller) {
    return NULL;
  }
  Job *job = session->jobs->prev; // the list's last
  while (job->caller != caller) {
    if (job == session->jobs) {
      return NULL;
    }
    job = job->prev;
  }
  return job;
}

void turns_join(Job *job) {
  Session *session = job->session;
  Job *leader = last_of_caller(session, job->caller);
  if (leader) {
    leader->follower = job;
  }
  job->turn = leader ? TURN_BEHIND : TURN_AWAITED;
  job->ticket = session->tickets++;
  job->follower = NULL;
  DL_APPEND(session->jobs, job);
  session->job_count++;
}

void turns_take(Job *job) {
  assert(!job->session->holder);
  assert(job->turn == TURN_AWAITED || job->turn == TURN_LENT);
  job->session->holder = job;
  job->turn = TURN_HELD;
}

void turns_let_go(Job *job, JobTurn turn) {
  Session *session = job->session;
  assert(job->turn == TURN_HELD && session->holder == job);
  assert(turn == TURN_LENT || turn == TURN_ASIDE);
  session->holder = NULL;
  job->turn = turn;
  job->ticket = session->tickets++;
}

void turns_leave(Job *job) {
  Session *session = job->session;
  assert(job->turn == TURN_HELD || job->turn == TURN_ASIDE);
  if (session->holder == job) {
    session->holder = NULL;
  }
  if (job->follower) {
    assert(job->follower->turn == TURN_BEHIND);
    job->follower->turn = TURN_AWAITED;
  }
  DL_DELETE(session->jobs, job);
  session->job_count--;
}

// What stands before a job in its session's list.
typedef struct {
  bool any, change, behind;
} Ahead;

static bool must_wait(const Job *job, Ahead ahead) {
  if (job->effect == JOB_DELETES) {
    return ahead.any;
  }
  if (job->effect == JOB_CHANGES && ahead.change) {
    return true;
  }
  return !job->caller && ahead.behind;
}

Job *turns_next(const Session *session) {
  Job *lender = NULL;
  Ahead ahead = {0};
  for (Job *job = session->jobs; job; job = job->next) {
    if (job->turn == TURN_AWAITED && !must_wait(job, ahead)) {
      return lender && lender->ticket < job->ticket ? lender : job;
    }
    if (!job->caller || job->effect == JOB_DELETES) {
      break; // nothing passes it
    }
    if (job->turn == TURN_LENT) {
      lender = job;
    }
    ahead.any = true;
    ahead.change |= job->effect == JOB_CHANGES;
    ahead.behind |= job->turn == TURN_BEHIND;
  }
  return lender;
}
