// The option --set NAME=VALUE, which several commands have.
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

// A number as people type it, such as .5; else a value in JSON; else the text itself, as a word.
// NULL when out of memory.
cJSON *set_option_value(const char *text);
// An object with a member for each option, for the caller to delete. `options` ends with NULL, or
// is NULL.
cJSON *set_options_read(const char *const *options, Error *error);
