// A hop is the trip to a worker and back. Work that costs less than that is done on the loop
// thread, where everyone's sockets wait for it. Its cost is only an estimate, so the work is also
// timed. The user is charged for it, and if it overran, the work on that owner's sessions goes to
// the workers for a while.
#pragma once

#include "sessions/session.h"

// About what handing work to a worker and taking it back costs.
enum { HOP_NANOSECONDS = 40000 };
// The most that one session's waiting jobs do on the loop before other sessions are served.
enum { LOOP_TURN_NANOSECONDS = SLICE_NANOSECONDS / 4 };

bool loop_time_is_left(const Session *session);
TimeBudget loop_time_begin(Session *session);
void loop_time_end(Session *session, int64_t user, const TimeBudget *time_budget);
