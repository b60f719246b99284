// Makes the three files of a run from rows that were run elsewhere.
#pragma once

#include "experiments/plan.h"

// The result of experiment.report. `summary` is NULL, or stands in place of theirs.
bool given_rows_write_files(JsonWriter *writer, const Plan *plan, const cJSON *rows,
                            const cJSON *summary, Error *error);
