// Schedules, to and from JSON.
#pragma once

#include "base/error.h"
#include "base/schedule.h"
#include "json/writer.h"

// Reads a list of entries that change `settings`. `*schedule` is for the caller to free, and NULL
// if the list is NULL or empty. Only a stored schedule may have overrides.
bool schedule_read_json(Schedule **schedule, const cJSON *list, const Settings *settings,
                        bool is_stored, Error *error);
// `schedule` may be NULL. Overrides are written only if it is to be stored.
void schedule_write_json(JsonWriter *writer, const Schedule *schedule, bool is_stored);

// An object with any of x, y and heading. Those that it lacks are NaN.
bool pose_read_json(Pose *pose, const cJSON *object, Error *error);
void pose_write_json(JsonWriter *writer, Pose pose);
