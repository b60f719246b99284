// A session that runs by itself: one job after another, each a slice long, at the session's pace.
// After each slice, and whenever the pace changes, run_review decides what comes next.
//
//   no run ---> a slice is queued <---> the timer waits until more ticks are due
//      ^               |                               |
//      +---------------+-------------------------------+
//        paused, unloaded, unable to save, or the daemon is stopping
#include "codec/identifier.h"
#include "log/log.h"
#include "sessions/internal.h"

#include <assert.h>
#include <stdio.h>

// A paced run wakes no more often than a screen refreshes, and does not make up for a longer stall.
static const double shortest_wait = 0.01, longest_catch_up = 0.25; // seconds

typedef struct Run {
  Job job;
  Session *session;
  uv_timer_t timer;
  bool queued;
  bool counted; // against its user's quota, which ends with the pace and not with the last slice
  double owed;  // ticks that are due and not run
  uint64_t counted_at; // when `owed` was brought up to date, in the loop's milliseconds
  int64_t from, goal;  // of the slice
} Run;

static bool has_reached_end(const Session *session) {
  return session->simulation.at.tick >= session->row.pace.until ||
         session->simulation.state->status != EPISODE_RUNNING;
}

// `cause` is NULL if the run has simply come to its end.
static void pause_session(Session *session, const Error *cause) {
  Pace *pace = &session->row.pace;
  if (cause && pace->running) {
    snprintf(pace->paused_by, sizeof pace->paused_by, "%.*s", (int)sizeof pace->paused_by - 1,
             cause->message);
  }
  pace->running = false;
  session_mark_changed(session);
}

static Work run_slice(Job *job, TimeBudget *time_budget) {
  Session *session = job->session;
  Work work = session_advance(session, session->row.pace.action, ((Run *)job)->goal, time_budget,
                              NULL, &job->error);
  return work == WORK_FAILED ? WORK_FAILED : WORK_DONE; // the rest is for the next job
}

static void after_slice(Job *job) {
  Run *run = (Run *)job;
  run->owed -= (double)(job->session->simulation.at.tick - run->from);
  if (has_reached_end(job->session)) {
    pause_session(job->session, NULL);
  }
  job_succeed(job);
}

static void begin_slice(Job *job) {
  Run *run = (Run *)job;
  Session *session = job->session;
  const Pace *pace = &session->row.pace;
  if (!pace->running || session->storage_fault) {
    job_succeed(job);
    return;
  }
  if (!session_check_storable(session, &job->error)) {
    job_fail(job);
    return;
  }
  int64_t ticks = INT32_MAX;
  if (pace->rate > 0) {
    uint64_t now = uv_now(session->all->loop);
    run->owed = fmin(run->owed + pace->rate * (double)(now - run->counted_at) / 1000,
                     1 + pace->rate * longest_catch_up);
    run->counted_at = now;
    ticks = (int64_t)run->owed;
  }
  run->from = session->simulation.at.tick;
  run->goal = pace->until - run->from < ticks ? pace->until : run->from + ticks;
  double cost = run->goal > run->from ? session_cost(session, run->goal - run->from) : 0;
  job_compute(job, cost, run_slice, after_slice);
}

static void end_slice(Job *job, const Error *error) {
  Session *session = job->session;
  ((Run *)job)->queued = false;
  if (error && error->kind != ERROR_UNAVAILABLE && session->residence == RESIDENCE_PRESENT) {
    LOG(LOG_ERROR, "a run stopped", "session", hex_of((uint64_t)session->row.id).text, "cause",
        error->message);
    pause_session(session, error);
  }
  run_review(session);
}

static void queue_slice(uv_timer_t *timer) {
  Run *run = CONTAINER_OF(timer, Run, timer);
  run->job = (Job){begin_slice,
                   end_slice,
                   .priority = PRIORITY_RUN,
                   .user = run->session->row.owner,
                   .caller = run,
                   .effect = JOB_CHANGES};
  run->queued = true;
  session_submit(run->session, &run->job);
}

static void free_run(uv_handle_t *timer) {
  free(CONTAINER_OF(timer, Run, timer));
}

static Run *start_run(Session *session) {
  Run *run = session->run = calloc(1, sizeof *run);
  if (run) {
    run->session = session;
    run->counted_at = uv_now(session->all->loop);
    uv_timer_init(session->all->loop, &run->timer);
  }
  return run;
}

static void count_run(Run *run, bool counted) {
  run->session->account->used.of[QUOTA_RUNNING] += counted - run->counted;
  run->counted = counted;
}

void run_review(Session *session) {
  assert(on_loop_thread());
  const Pace *pace = &session->row.pace;
  bool wanted = session->residence == RESIDENCE_PRESENT && pace->running &&
                !session->storage_fault && !session->all->stopping;
  if (!session->run && wanted && !start_run(session)) {
    pause_session(session, &(Error){ERROR_LIMIT, "", "out of memory"});
  }
  Run *run = session->run;
  if (!run) {
    return;
  }
  count_run(run, wanted);
  if (run->queued) {
    return; // it is reviewed again when that slice ends
  }
  if (!wanted) {
    uv_close((uv_handle_t *)&run->timer, free_run);
    session->run = NULL;
  } else if (pace->rate == 0 || run->owed >= 1) {
    uv_timer_stop(&run->timer);
    queue_slice(&run->timer);
  } else {
    double waited = (double)(uv_now(session->all->loop) - run->counted_at) / 1000;
    double wait = fmax((1 - run->owed) / pace->rate - waited, shortest_wait - waited);
    uv_timer_start(&run->timer, queue_slice, (uint64_t)ceil(fmax(wait, 0.001) * 1000), 0);
  }
}

void session_set_pace(Session *session, Pace pace) {
  if (session->run && pace.rate != session->row.pace.rate) {
    session->run->owed = 0;
    session->run->counted_at = uv_now(session->all->loop);
  }
  session->row.pace = pace;
  session->row.pace.running = pace.running && !has_reached_end(session);
  session_mark_changed(session);
  run_review(session);
}
