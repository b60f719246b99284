#pragma once

#include "experiments/checkpoint.h"
#include "experiments/paths.h"

#include <stdio.h>

// Writes an ExperimentSummary of the trials so far.
void summary_write(JsonWriter *writer, const Plan *plan, const RunCheckpoint *checkpoint);
// The same as summary.json and as report.html, a part at a time, since it may be large. `paths` may
// be NULL. The caller checks the streams.
bool summary_print(FILE *summary, FILE *report, const Plan *plan, const RunCheckpoint *checkpoint,
                   const Paths *paths, Error *error);
// The finished summary in a folder. Release it with cJSON_Delete.
cJSON *summary_read(const char *folder, Error *error);
