// Which of a session's jobs has it next. The jobs stand in a list in the order that they came, and
// each is in one of five states.
//
//                                          +--------> LENT
//                                          |            |
//   BEHIND ---------> AWAITED ---------> HELD <---------+
//                                          | |
//                                          | +------> ASIDE
//                                          v            |
//                                        ended <--------+
//
//   BEHIND   An earlier job of the same caller has yet to end.
//   AWAITED  It is its caller's first, and has not begun.
//   HELD     It has the session. At most one job does.
//   LENT     It is a long change between two slices, and has lent the session to readers.
//   ASIDE    It has copied what it needs, and goes on without the session.
//
// An awaited job may pass the jobs of other callers, with three exceptions. Changes never pass each
// other. A deletion passes nothing, and nothing passes it. And nothing passes a job with no caller,
// which is how a group's step is never seen half done.
//
// A job takes a ticket when it arrives and each time that it lends the session. Between a lender
// and a reader the older ticket wins, so readers that keep coming cannot starve a change.
#pragma once

#include "sessions/session.h"

void turns_join(Job *job);
// The job that may have the session now, if nobody has it; or NULL.
Job *turns_next(const Session *session);
void turns_take(Job *job);
// `turn` is TURN_LENT or TURN_ASIDE.
void turns_let_go(Job *job, JobTurn turn);
void turns_leave(Job *job);
