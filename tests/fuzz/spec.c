// An experiment's spec. One that is read must come back the same from its resolved form.
#include "experiments/spec.h"

#include "exercise.h"
#include "experiments/plan_read.h"
#include "experiments/plan_write.h"

#include <stdlib.h>
#include <string.h>

static Plan *read_plan(const char *text, size_t length) {
  Error error;
  cJSON *spec = spec_parse(text, length, &error);
  return spec ? plan_read(spec, NULL, &error) : NULL;
}

static char *resolved(const Plan *plan) {
  JsonWriter writer = {0};
  plan_write_spec(&writer, plan);
  return json_take(&writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Plan *plan = read_plan((const char *)bytes, size);
  if (!plan) {
    return 0;
  }
  char *text = resolved(plan);
  Plan *again = read_plan(text, strlen(text));
  assert(again);
  char *text_again = resolved(again);
  assert(strcmp(text, text_again) == 0);

  Condition condition;
  JsonWriter session = {0};
  plan_condition(plan, plan->condition_count - 1, &condition);
  condition_write_session(&session, plan, &condition, plan->trials - 1);
  require_json(session.text, session.length);

  json_writer_free(&session);
  free(text);
  free(text_again);
  plan_free(again);
  plan_free(plan);
  return 0;
}
