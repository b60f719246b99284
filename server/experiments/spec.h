// An experiment's spec as JSON: where one comes from, and how options change it.
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>
#include <stddef.h>
#include <string.h>

// The built-in experiments' names; NULL past the last.
const char *spec_builtin_name(size_t index);
// NULL, with ERROR_NOT_FOUND, if none has that name.
const char *spec_builtin_text(const char *name, Error *error);
// A world's name is an experiment too, with everything at its default.
cJSON *spec_builtin(const char *name, Error *error);

// Reads a spec, or a summary for the spec in it.
cJSON *spec_parse(const char *text, size_t length, Error *error);
cJSON *spec_read_file(const char *path, Error *error); // its errors begin with the path
// Checks it against its schema.
bool spec_check(const cJSON *spec, Error *error);

#define SCHEDULED_PREFIX "schedule."

// Whether an axis's name stands for a part of a schedule.
static inline bool is_scheduled_name(const char *name) {
  return strncmp(name, SCHEDULED_PREFIX, strlen(SCHEDULED_PREFIX)) == 0;
}

// Each takes `value` over; NULL stands for one that could not be allocated.
bool spec_replace(cJSON *spec, const char *key, cJSON *value, Error *error);
// A list makes the parameter an axis, and anything else a shared value. "controller" stands for
// the spec's "controllers", and "schedule" for its schedule. A scheduled value is always an axis.
bool spec_set_parameter(cJSON *spec, const char *name, cJSON *value, Error *error);

// Puts `text` and a colon before the error's message.
void error_prefix(Error *error, const char *text);
// Puts `place`, a part of the spec, before the error's field and message. Returns false.
bool error_within(Error *error, const char *place);
