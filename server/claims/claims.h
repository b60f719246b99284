// The papers' claims, from claims.json, and the verdict that the data give on each.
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

#define VERDICTS "holds", "holds because it was fitted", "doesn't hold", "can't tell"
#define CONSTANT_SOURCES "fitted", "changed", "assumed"
#define CLAIMS_PICKED_MAP "two-detours" // it was picked to show the paper's result

// A new list of `claims`, each with our figure, chance, its constants and a verdict. `summaries`
// holds the experiments' by name.
cJSON *claims_judge(const cJSON *claims, const cJSON *summaries, Error *error);
