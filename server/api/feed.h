// Frames and events for subscribers. All who want the same fields of a session share one feed,
// which encodes each frame once.
#pragma once

#include "api/request.h"
#include "sessions/fields.h"

enum { SUBSCRIPTIONS_MAX = 4096 }; // on one connection

// From a job on the session. Replaces the client's subscription to it, if it has one.
bool feeds_subscribe(Client *client, Session *session, const FieldList *fields, double max_hz,
                     Error *error);
void feeds_unsubscribe(Client *client, const Session *session);
void feeds_leave_all(Client *client);
// Ends the subscriptions to sessions that the client may no longer see, with an event for each.
void feeds_leave_unshared(Client *client);
// Sends the newest frames to a client that had fallen behind.
void feeds_catch_up(Client *client);
