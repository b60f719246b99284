// Actions and their spaces, as JSON.
#pragma once

#include "base/controller.h"
#include "json/reader.h"
#include "json/writer.h"

// Refuses a value that is outside the space.
bool action_check(Space space, const Action *action, Error *error);
// Reads and checks a list of numbers. A bare number will do for a list of one.
bool action_read_json(Space space, const cJSON *given, Action *action, Error *error);
void space_write(JsonWriter *writer, Space space);
