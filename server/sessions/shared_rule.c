#include "sessions/shared_rule.h"

#include "codec/fault.h"
#include "codec/identifier.h"
#include "json/writer.h"

#include <stdlib.h>
#include <string.h>

SharedRule *shared_rule_parse(const char *source, const char *original, Error *error) {
  (void)source, (void)original;
  error_set(error, ERROR_INVALID, "controller", "this build has no compiler for rules");
  return NULL;
}

SharedRule *shared_rule_read(const cJSON *object, Error *error) {
  const cJSON *member = NULL;
  cJSON_ArrayForEach (member, object) {
    bool is_known = member->string && (strcmp(member->string, "source") == 0 ||
                                       strcmp(member->string, "original") == 0);
    if (!is_known || !cJSON_IsString(member)) {
      break;
    }
  }
  const char *source = cJSON_IsObject(object) ? json_text(object, "source") : NULL;
  if (member || !source) {
    error_set(error, ERROR_INVALID, "controller",
              "controller must be a name, or a rule as {\"source\": TEXT}");
    return NULL;
  }
  return shared_rule_parse(source, json_text(object, "original"), error);
}

SharedRule *shared_rule_read_text(const char *json, Error *error) {
  JsonFault fault;
  cJSON *object = json_parse(json, strlen(json), &fault);
  if (!object) {
    error_from_fault(error, &fault);
    return NULL;
  }
  SharedRule *rule = shared_rule_read(object, error);
  cJSON_Delete(object);
  return rule;
}

const char *library_rule_source(const char *name) {
  (void)name;
  return NULL;
}

const char *library_rule_name(size_t index) {
  (void)index;
  return NULL;
}

SharedRule *shared_rule_hold(SharedRule *rule) {
  if (rule) {
    rule->holders++;
  }
  return rule;
}

void shared_rule_release(SharedRule *rule) {
  if (rule && --rule->holders == 0) {
    free(rule->json);
    free(rule);
  }
}
