// Which of a session's jobs has it next.
#include "sessions/internal.h"

#include <utlist.h>

static Job *last_of_caller(const Session *session, const void *caller) {
  Job *job = session->jobs && caller ? session->jobs->prev : NULL;
  while (job && job->caller != caller) {
    job = job == session->jobs ? NULL : job->prev;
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

void turns_let_go(Job *job, JobTurn turn) {
  Session *session = job->session;
  if (session->holder == job) {
    session->holder = NULL;
  }
  job->turn = turn;
  job->ticket = session->tickets++; // so readers that keep coming cannot starve it
}

void turns_leave(Job *job) {
  Session *session = job->session;
  turns_let_go(job, TURN_ASIDE);
  if (job->follower) {
    job->follower->turn = TURN_AWAITED;
  }
  DL_DELETE(session->jobs, job);
  session->job_count--;
}

Job *turns_next(const Session *session) {
  Job *lender = NULL;
  bool change_ahead = false;
  bool unbegun_ahead = false;
  for (Job *job = session->jobs; job; job = job->next) {
    bool must_wait = (job->effect == JOB_DELETES && job != session->jobs) ||
                     (job->effect == JOB_CHANGES && change_ahead) ||
                     (!job->caller && unbegun_ahead);
    if (job->turn == TURN_AWAITED && !must_wait) {
      return lender && lender->ticket < job->ticket ? lender : job;
    }
    if (!job->caller || job->effect == JOB_DELETES) {
      break;
    }
    lender = job->turn == TURN_LENT ? job : lender;
    change_ahead |= job->effect == JOB_CHANGES;
    unbegun_ahead |= job->turn == TURN_BEHIND;
  }
  return lender;
}
