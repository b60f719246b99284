#include "sessions/loop_time.h"

#include "sessions/sessions.h"

#include <assert.h>

// An owner stays off the loop for this many times as long as their work overran, so wrong estimates
// can take no more than about a twentieth of its time.
enum { PENALTY_FACTOR = 20 };
// Shorter work costs less than the message that asked for it, and is not worth the scheduler's
// lock.
enum { LEAST_CHARGED_NANOSECONDS = 5000 };

bool loop_time_is_left(const Session *session) {
  return session->spent_on_loop <= LOOP_TURN_NANOSECONDS &&
         session->account->off_loop_until <= uv_now(session->all->loop);
}

TimeBudget loop_time_begin(Session *session) {
  assert(on_loop_thread());
  return time_budget_of_slice(&session->all->scratch, uv_hrtime());
}

void loop_time_end(Session *session, int64_t user, const TimeBudget *time_budget) {
  uint64_t now = uv_hrtime();
  uint64_t took = now - (time_budget->deadline - SLICE_NANOSECONDS);
  session->spent_on_loop += took;
  if (took >= LEAST_CHARGED_NANOSECONDS) {
    scheduler_charge(session->all->scheduler, user, took);
  }
  if (now > time_budget->deadline) {
    uint64_t overrun = now - time_budget->deadline;
    session->account->off_loop_until = (now + PENALTY_FACTOR * overrun) / 1000000;
  }
}
