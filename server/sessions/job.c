#include "sessions/job.h"

#include "sessions/internal.h"

// About what handing work to a worker and taking it back costs, in nanoseconds.
static const double hop_cost = 40000;
// The largest state that is copied to spare others a wait: that takes about as long as a hop.
enum { CHEAP_COPY_BYTES = 1 << 20 };
// How long work under way may go on at shutdown.
enum { GRACE_MILLISECONDS = 3000 };

static bool has_been_stopping_for(const Sessions *all, uint64_t milliseconds) {
  return all->stopping && uv_now(all->loop) > all->stopping_since + milliseconds;
}

static bool is_past_grace(const Sessions *all) {
  return has_been_stopping_for(all, GRACE_MILLISECONDS);
}

static void give_up(Job *job) {
  sessions_check_open(job->session->all, &job->error);
  job_fail(job);
}

bool jobs_still_begin(const Sessions *all) {
  return !has_been_stopping_for(all, GRACE_MILLISECONDS - JOB_WHOLE_MILLISECONDS);
}

void job_begin(Job *job) {
  if (!jobs_still_begin(job->session->all)) {
    give_up(job);
  } else {
    (job_may_begin(job, &job->session->row) ? job->begin : job_fail)(job);
  }
}

static JobStage send_to_worker;

void session_drive(Session *session) {
  if (session->driving) {
    return; // a stage has ended inside the loop below, which takes it from here
  }
  session->driving = true;
  session->spent_on_loop = 0;
  while (!session->holder && (session->holder = turns_next(session))) {
    Job *job = session->holder;
    JobStage *stage = job->turn == TURN_LENT                   ? send_to_worker
                      : session->residence == RESIDENCE_ABSENT ? loading_begin
                                                               : job_begin;
    job->turn = TURN_HELD;
    (is_past_grace(session->all) ? give_up : stage)(job);
  }
  session->driving = false;
  if (session->residence == RESIDENCE_ABSENT && !session->jobs) {
    session_free(session);
  }
}

// A call must not wait behind every other session's run for a slice that is queued before it.
static void lend_priority(Session *session, Priority priority) {
  Scheduler *scheduler = session->all->scheduler;
  Task *task = session->holder ? &session->holder->task : NULL;
  if (task && priority < task->priority && scheduler_recall(scheduler, task)) {
    task->priority = priority;
    scheduler_submit(scheduler, task);
  }
}

void session_submit(Session *session, Job *job) {
  job->session = session;
  if (session->job_count >= SESSION_JOBS_MAX && job->priority == PRIORITY_CALL) {
    error_set(&job->error, ERROR_LIMIT, "", "%d calls are waiting on this session already",
              SESSION_JOBS_MAX);
    job->end(job, &job->error);
    return;
  }
  job->copy.shared = NULL;
  job->task.priority = PRIORITY_CALL; // nothing is queued, so there is nothing to lend to
  turns_join(job);
  lend_priority(session, job->priority);
  session_drive(session);
}

static void finish(Job *job, const Error *error) {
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
  bool was_driving = session->driving;
  session->driving = true; // whatever `end` sets off must wait, and must not free the session
  job->end(job, error);
  session->driving = was_driving;
  session_drive(session);
}

void job_succeed(Job *job) {
  finish(job, NULL);
}

void job_fail(Job *job) {
  finish(job, &job->error);
}

static void work_slice(Task *task, Scratch *scratch) {
  Job *job = CONTAINER_OF(task, Job, task);
  job->verdict = job->work(job, &(TimeBudget){scratch, SLICE_NANOSECONDS});
}

static void after_slice(Task *task) {
  Job *job = CONTAINER_OF(task, Job, task);
  Session *session = job->session;
  task->priority = PRIORITY_CALL;
  if (job->turn == TURN_HELD) {
    watching_publish(session);
  }
  if (job->verdict == WORK_DONE) {
    job->then(job);
  } else if (job->verdict == WORK_FAILED || (job->may_go_on && !job->may_go_on(job))) {
    job_fail(job);
  } else if (job->caller && job->effect == JOB_CHANGES && session->residence == RESIDENCE_PRESENT) {
    turns_let_go(job, TURN_LENT);
    session_drive(session);
  } else {
    send_to_worker(job);
  }
}

static void send_to_worker(Job *job) {
  Sessions *all = job->session->all;
  if (is_past_grace(all)) {
    give_up(job);
    return;
  }
  const Job *next = job->turn == TURN_HELD ? job->next : NULL;
  bool is_urgent = next && next->turn == TURN_AWAITED && next->priority < job->priority;
  job->task =
      (Task){work_slice, after_slice, is_urgent ? next->priority : job->priority, job->user};
  scheduler_submit(all->scheduler, &job->task);
}

static bool fits_on_loop(const Job *job, double cost) {
  return (cost <= hop_cost || cost <= job->loop_allowance) &&
         job->session->spent_on_loop <= SLICE_NANOSECONDS / 4.0;
}

void job_compute(Job *job, double cost, JobWork *work, JobStage *then) {
  job->work = work;
  job->then = then;
  if (!fits_on_loop(job, cost)) {
    send_to_worker(job);
    return;
  }
  job->session->spent_on_loop += cost;
  work_slice(&job->task, &job->session->all->scratch);
  after_slice(&job->task);
}

void job_compute_aside(Job *job, JobWork *work, JobStage *then) {
  Session *session = job->session;
  if (is_past_grace(session->all)) {
    give_up(job);
    return;
  }
  turns_let_go(job, TURN_ASIDE);
  job_compute(job, INFINITY, work, then);
  session_drive(session);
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
  return simulation->model->layout.size <= CHEAP_COPY_BYTES &&
         !budget_is_tight(&job->session->models->budget) &&
         simulation_copy(&job->copy, simulation, &job->error);
}

void job_read(Job *job, double cost, JobWork *work, JobStage *then) {
  if (!fits_on_loop(job, cost) && take_cheap_copy(job)) {
    job_compute_aside(job, work, then);
  } else {
    job_compute(job, cost, work, then);
  }
}
