// The papers' claims, from claims.json.
#pragma once

#include "base/error.h"

#include <cjson/cJSON.h>

#define CLAIMS_FILE "claims.json"

// {"papers", "experiments", "claims"}. Release it with cJSON_Delete.
cJSON *claims_read(Error *error);

// Keeps of those three only what concerns the papers and experiments in `names`, which ends with
// NULL.
bool claims_choose(cJSON *document, const char *const *names, Error *error);
// The first of `claims` whose `key` is `name`, or NULL.
const cJSON *claims_find(const cJSON *claims, const char *key, const char *name);

#define CLAIMS_PICKED_MAP "two-detours" // it was picked to show the paper's result
