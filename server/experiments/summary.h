#pragma once

#include "experiments/checkpoint.h"
#include "experiments/paths.h"

// Writes an ExperimentSummary of the trials so far. `paths` may be NULL.
void summary_write(JsonWriter *writer, const Plan *plan, const Checkpoint *checkpoint,
                   const Paths *paths);
// An ExperimentMean, or null if there was no value.
void summary_write_mean(JsonWriter *writer, const Moments *moments);
// The finished summary in a folder. Release it with cJSON_Delete.
cJSON *summary_read(const char *folder, Error *error);
