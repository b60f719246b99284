// What the replies of several methods say of a session.
#pragma once

#include "api/request.h"

// These two write members of the object that is open.
void write_episode_start(JsonWriter *result, const Session *session);
void write_summary(const Request *request, const SessionRow *row, const JournalHead *head,
                   bool temporary);
// The whole reply of a call that starts or stops a run, or a subscription to one.
void write_running(JsonWriter *result, const Session *session);
