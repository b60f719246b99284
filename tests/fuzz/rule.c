// A rule's text. One that compiles must give the same bits alone and in lanes, on every instruction
// set, and leave no NaN in its state.
#include "rule_rig.h"

#include <assert.h>

enum { OBSERVATIONS = 7, ACTIONS = 2, TICKS = 3, QUICK_WORK = 100000 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  Error error;
  Rule *rule = rule_parse((const char *)bytes, size, &error);
  RuleRig *rig = rule ? rule_rig_create(rule, simd_best(), OBSERVATIONS, ACTIONS, &error) : NULL;
  assert(rig || (error.line > 0 && error.column > 0));
  if (rig) {
    bool is_quick = rule_work(&rig->model.agent) < QUICK_WORK &&
                    rig->model.layout.size + rig->model.agent.start_scratch_size < QUICK_WORK;
    assert(!is_quick || rule_rig_hash(rule, OBSERVATIONS, ACTIONS, TICKS) != 0);
    rule_rig_destroy(rig);
  }
  rule_free(rule);
  return 0;
}
