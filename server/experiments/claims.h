// The papers' claims, from claims.json, and the verdict that the data give on each.
#pragma once

#include "base/error.h"
#include "json/writer.h"

#define CLAIMS_FILE "claims.json"

// {"papers", "experiments", "claims"}. Release it with cJSON_Delete.
cJSON *claims_read(Error *error);

// Writes `claims` as a list, with our figure, chance and a verdict on each. `summaries` holds the
// experiments' by name.
bool claims_judge(JsonWriter *writer, const cJSON *claims, const cJSON *summaries, Error *error);
