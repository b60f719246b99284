#include "experiments/plan_folder.h"

#include "experiments/checkpoint.h"
#include "experiments/files.h"
#include "experiments/plan_read.h"
#include "experiments/plan_write.h"
#include "experiments/spec.h"

#include <stdlib.h>
#include <string.h>

Plan *plan_read_folder(const char *folder, Error *error) {
  size_t length = 0;
  char *text = checkpoint_read_file(folder, SPEC_FILE, &length, error);
  if (!text) {
    return NULL;
  }
  cJSON *spec = spec_parse(text, length, error);
  free(text);
  Plan *plan = spec ? plan_read(spec, NULL, error) : NULL;
  // The spec was accepted once, so the fault lies in the file and not in the caller's request.
  if (!plan && error->kind != ERROR_LIMIT) {
    error_set(error, ERROR_STORAGE, "", "%s/" SPEC_FILE " cannot be used: %s", folder,
              error->message);
  }
  if (plan) {
    plan->is_stored = true;
  }
  return plan;
}

static char *spec_text(const Plan *plan) {
  JsonWriter spec = {0};
  plan_write_spec(&spec, plan);
  return json_take(&spec);
}

bool plan_check_folder(const Plan *plan, const char *folder, Error *error) {
  Plan *found = plan_read_folder(folder, error);
  if (!found) {
    return false;
  }
  char *ours = spec_text(plan);
  char *theirs = spec_text(found);
  bool equal = ours && theirs && strcmp(ours, theirs) == 0;
  if (!ours || !theirs) {
    (void)FAIL_NO_MEMORY(error);
  } else if (!equal) {
    error_set(error, ERROR_CONFLICT, "", "%s holds a run with another spec, seed or options",
              folder);
  }
  free(ours);
  free(theirs);
  plan_free(found);
  return equal;
}

bool plan_write_folder(const Plan *plan, const char *folder, Error *error) {
  JsonWriter spec = {0};
  plan_write_spec(&spec, plan);
  return file_replace_json(folder, SPEC_FILE, &spec, error);
}
