#include "cli/summaries.h"

#include "cli/arguments.h"
#include "cli/progress.h"
#include "experiments/output.h"
#include "experiments/summary.h"
#include "json/reader.h"

#include <stdlib.h>

bool summaries_add(cJSON *summaries, const char *name, cJSON *summary, Error *error) {
  if (!cJSON_AddItemToObject(summaries, name, summary)) {
    cJSON_Delete(summary);
    return FAIL_NO_MEMORY(error);
  }
  return true;
}

int summaries_add_run(cJSON *summaries, const Plan *plan, RunOptions run, const char *label) {
  bool is_done = !run.overwrite && output_is_finished(plan, run.folder, SHARD_WHOLE);
  int status = is_done ? EXIT_SUCCESS : progress_run(plan, run, label, true);
  if (status != EXIT_SUCCESS) {
    return status;
  }
  Error error;
  cJSON *summary = summary_read(run.folder, &error);
  return summary && summaries_add(summaries, json_text(plan->spec, "name"), summary, &error)
             ? EXIT_SUCCESS
             : report_failure(&error);
}
