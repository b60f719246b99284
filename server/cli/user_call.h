// A call, as the owner, to the daemon on a data folder. If there is none, one is started for it.
#pragma once

#include "cli/config.h"

#include <cjson/cJSON.h>

typedef struct {
  cJSON *result;  // for the caller to delete
  char page[512]; // the address at which users find the page
} Answer;

bool user_call(const Config *config, const char *message, Answer *answer, Error *error);
