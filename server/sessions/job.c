#include "sessions/job.h"

#include "sessions/internal.h"
#include "sessions/loop_time.h"
#include "sessions/turns.h"

#include <assert.h>

// A slow read works on a copy of the state, so that other jobs need not wait for it. Copying this
// much takes about as long as a hop to a worker.
enum { CHEAP_COPY_BYTES = 1 << 20 };
// How long work under way may go on at shutdown.
enum { GRACE_MILLISECONDS = 3000 };

static bool has_been_stopping_for(const Sessions *all, uint64_t milliseconds) {
  return all->stopping && uv_now(all->loop) > all->stopping_since + milliseconds;
}

bool jobs_still_go_on(const Sessions *all) {
  return !has_been_stopping_for(all, GRACE_MILLISECONDS);
}

static void give_up(Job *job) {
  sessions_check_open(job->session->all, &job->error);
  job_fail(job);
}

bool jobs_still_begin(const Sessions *all) {
  return !has_been_stopping_for(all, GRACE_MILLISECONDS - JOB_WHOLE_MILLISECONDS);
}

void job_begin(Job *job) {
  assert(job->turn == TURN_HELD);
  if (!jobs_still_begin(job->session->all)) {
    give_up(job);
  } else if (!job_may_begin(job, &job->session->row)) {
    job_fail(job);
  } else {
    job->begin(job);
  }
}

static JobStage send_to_worker;

static void give_turn(Job *job) {
  Session *session = job->session;
  bool was_lent = job->turn == TURN_LENT;
  turns_take(job);
  if (!jobs_still_go_on(session->all)) {
    give_up(job);
  } else if (was_lent) {
    send_to_worker(job);
  } else if (session->residence == RESIDENCE_ABSENT) {
    session->all->load(job);
  } else {
    job_begin(job);
  }
}

void session_dispatch(Session *session) {
  assert(on_loop_thread());
  if (session->dispatching) {
    return; // a job has ended inside the loop below, which will start the next
  }
  session->dispatching = true;
  session->spent_on_loop = 0;
  while (!session->holder) {
    Job *job = turns_next(session);
    if (!job) {
      break;
    }
    give_turn(job);
  }
  session->dispatching = false;
  if (session->residence == RESIDENCE_ABSENT && !session->jobs) {
    session_free(session);
  }
}

// The job that has the session may be waiting for a worker behind every other session's run. A
// call must not wait that long, so the job gets the call's priority.
static void lend_priority(Session *session, Priority priority) {
  Job *holder = session->holder;
  if (holder && priority < holder->priority) {
    scheduler_hurry(session->all->scheduler, &holder->task, priority);
  }
}

void session_submit(Session *session, Job *job) {
  assert(on_loop_thread());
  job->session = session;
  if (session->job_count >= SESSION_JOBS_MAX && job->priority == PRIORITY_CALL) {
    error_set(&job->error, ERROR_LIMIT, "", "%d calls are waiting on this session already",
              SESSION_JOBS_MAX);
    job->end(job, &job->error);
    return;
  }
  turns_join(job);
  lend_priority(session, job->priority);
  session_dispatch(session);
}

static void finish(Job *job, const Error *error) {
  assert(on_loop_thread());
  Session *session = job->session;
  if (job == session->holder) {
    loading_clear(session);
  }
  turns_leave(job);
  if (job->copy.shared) {
    simulation_clear(&job->copy);
  }
  if (job->priority == PRIORITY_CALL) {
    session->used_at = uv_now(session->all->loop);
  }
  bool was_dispatching = session->dispatching;
  session->dispatching = true; // jobs that `end` submits must wait, and must not free the session
  job->end(job, error);
  session->dispatching = was_dispatching;
  session_dispatch(session);
}

void job_succeed(Job *job) {
  finish(job, NULL);
}

void job_fail(Job *job) {
  finish(job, &job->error);
}

// Each slice is a task of its own, since other jobs may have the session between two of them.
static Work work_on_slice(Task *task, TimeBudget *time_budget, Error *error) {
  (void)error;
  Job *job = CONTAINER_OF(task, Job, task);
  job->verdict = job->work(job, time_budget);
  return WORK_DONE;
}

static void after_slice(Task *task, const Error *error) {
  (void)error;
  Job *job = CONTAINER_OF(task, Job, task);
  Session *session = job->session;
  if (job->turn == TURN_HELD) {
    watching_publish(session);
  }
  if (job->verdict == WORK_DONE) {
    job->then(job);
  } else if (job->verdict == WORK_FAILED || (job->may_go_on && !job->may_go_on(job))) {
    job_fail(job);
  } else if (job->caller && job->effect == JOB_CHANGES && session->residence == RESIDENCE_PRESENT) {
    turns_let_go(job, TURN_LENT);
    session_dispatch(session);
  } else {
    send_to_worker(job);
  }
}

static void send_to_worker(Job *job) {
  Sessions *all = job->session->all;
  if (!jobs_still_go_on(all)) {
    give_up(job);
    return;
  }
  const Job *next = job->turn == TURN_HELD ? job->next : NULL;
  bool is_urgent = next && next->turn == TURN_AWAITED && next->priority < job->priority;
  job->task =
      (Task){work_on_slice, after_slice, is_urgent ? next->priority : job->priority, job->user};
  scheduler_submit(all->scheduler, &job->task);
}

void job_compute(Job *job, double cost, JobWork *work, JobStage *then) {
  assert(job->turn == TURN_HELD || job->turn == TURN_ASIDE);
  job->work = work;
  job->then = then;
  if (cost > HOP_NANOSECONDS || !loop_time_is_left(job->session)) {
    send_to_worker(job);
    return;
  }
  TimeBudget time_budget = loop_time_begin(job->session);
  job->verdict = work(job, &time_budget);
  loop_time_end(job->session, job->user, &time_budget);
  after_slice(&job->task, NULL);
}

void job_compute_aside(Job *job, JobWork *work, JobStage *then) {
  Session *session = job->session;
  if (!jobs_still_go_on(session->all)) {
    give_up(job);
    return;
  }
  turns_let_go(job, TURN_ASIDE);
  job_compute(job, INFINITY, work, then);
  session_dispatch(session);
}

const Simulation *job_simulation(const Job *job) {
  return job->copy.shared ? &job->copy : &job->session->simulation;
}

bool job_take_simulation(Job *job, Simulation *simulation) {
  if (!job->copy.shared) {
    return simulation_copy(simulation, &job->session->simulation, &job->error);
  }
  simulation_move(simulation, &job->copy);
  return true;
}

static bool take_cheap_copy(Job *job) {
  const Simulation *simulation = &job->session->simulation;
  if (simulation->model->layout.size > CHEAP_COPY_BYTES ||
      budget_is_tight(&job->session->models->budget)) {
    return false;
  }
  return simulation_copy(&job->copy, simulation, &job->error);
}

void job_read(Job *job, double cost, JobWork *work, JobStage *then) {
  bool fits_on_loop = cost <= HOP_NANOSECONDS && loop_time_is_left(job->session);
  if (!fits_on_loop && take_cheap_copy(job)) {
    job_compute_aside(job, work, then);
  } else {
    job_compute(job, cost, work, then);
  }
}
