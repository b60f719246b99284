#include "sessions/job.h"

#include "sessions/internal.h"

#include <utlist.h>

// About what handing work to a worker and taking it back costs, in nanoseconds.
static const double hop_cost = 40000;
// How long work under way may go on at shutdown.
enum { GRACE_MILLISECONDS = 3000 };

static bool is_past_grace(const Sessions *all) {
  return all->stopping && uv_now(all->loop) > all->stopping_since + GRACE_MILLISECONDS;
}

static void give_up(Job *job) {
  sessions_check_open(job->session->all, &job->error);
  job_fail(job);
}

void job_begin(Job *job) {
  (job_may_begin(job, &job->session->row) ? job->begin : job_fail)(job);
}

void session_drive(Session *session) {
  if (session->driving) {
    return; // a stage has ended inside the loop below, which takes it from here
  }
  session->driving = true;
  session->spent_on_loop = 0;
  while (session->jobs && !session->job_begun) {
    session->job_begun = true;
    JobStage *begin = session->residence == RESIDENCE_ABSENT ? loading_begin : job_begin;
    (is_past_grace(session->all) ? give_up : begin)(session->jobs);
  }
  session->driving = false;
  if (session->residence == RESIDENCE_ABSENT && !session->jobs) {
    session_free(session);
  }
}

// A call must not wait behind every other session's run for a slice that is queued before it.
static void lend_priority(Session *session, Priority priority) {
  Scheduler *scheduler = session->all->scheduler;
  if (priority < session->task.priority && scheduler_recall(scheduler, &session->task)) {
    session->task.priority = priority;
    scheduler_submit(scheduler, &session->task);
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
  DL_APPEND(session->jobs, job);
  session->job_count++;
  lend_priority(session, job->priority);
  session_drive(session);
}

static void finish(Job *job, const Error *error) {
  Session *session = job->session;
  DL_DELETE(session->jobs, job);
  session->job_count--;
  if (job->priority == PRIORITY_CALL) {
    session->used_at = uv_now(session->all->loop);
  }
  loading_clear(session);
  bool was_driving = session->driving;
  session->driving = true; // whatever `end` sets off must wait, and must not free the session
  job->end(job, error);
  session->driving = was_driving;
  session->job_begun = false;
  session_drive(session);
}

void job_succeed(Job *job) {
  finish(job, NULL);
}

void job_fail(Job *job) {
  finish(job, &job->error);
}

static void work_slice(Task *task, Scratch *scratch) {
  Session *session = CONTAINER_OF(task, Session, task);
  session->verdict = session->jobs->work(session->jobs, &(Effort){scratch, SLICE_NANOSECONDS});
}

static void after_slice(Task *task);

static void send_to_worker(Job *job) {
  Session *session = job->session;
  Sessions *all = session->all;
  if (is_past_grace(all)) {
    give_up(job);
    return;
  }
  Priority priority =
      job->next && job->next->priority < job->priority ? job->next->priority : job->priority;
  session->task = (Task){work_slice, after_slice, priority, job->user};
  scheduler_submit(all->scheduler, &session->task);
}

static void after_slice(Task *task) {
  Session *session = CONTAINER_OF(task, Session, task);
  Job *job = session->jobs;
  task->priority = PRIORITY_CALL; // nothing is queued, so there is nothing to lend to
  watching_publish(session);
  if (session->verdict == WORK_DONE) {
    job->then(job);
  } else if (session->verdict == WORK_FAILED || (job->may_go_on && !job->may_go_on(job))) {
    job_fail(job);
  } else {
    send_to_worker(job);
  }
}

void job_compute(Job *job, double cost, JobWork *work, JobStage *then) {
  Session *session = job->session;
  job->work = work;
  job->then = then;
  if (cost > fmax(hop_cost, job->loop_allowance) ||
      session->spent_on_loop > SLICE_NANOSECONDS / 4.0) {
    send_to_worker(job);
    return;
  }
  session->spent_on_loop += cost;
  work_slice(&session->task, &session->all->scratch);
  after_slice(&session->task);
}
