// A rule's file that is named on the command line.
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

// As {"source": TEXT}, for the caller to delete. "-" is standard input.
cJSON *rule_file_read(const char *path, Error *error);
