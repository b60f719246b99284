#include "sessions/shared_rule.h"

#include "codec/fault.h"
#include "codec/identifier.h"
#include "rule/rule.h"
#include "store/store.h"
#include "json/writer.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert((int)RULE_NAME_MAX < CONTROLLER_NAME_SIZE, "a row holds the name of any class");

static char *json_of(const char *source, const char *original) {
  JsonWriter writer = {0};
  json_open_object(&writer);
  json_string(json_at(&writer, "source"), source);
  if (original) {
    json_string(json_at(&writer, "original"), original);
  }
  json_close_object(&writer);
  return json_take(&writer);
}

SharedRule *shared_rule_parse(const char *source, const char *original, Error *error) {
  if (original && strlen(original) > RULE_SOURCE_MAX) {
    error_set(error, ERROR_LIMIT, "controller.original",
              "a rule's original text may have at most %d KiB", RULE_SOURCE_MAX >> 10);
    return NULL;
  }
  Rule *parsed = rule_parse(source, strlen(source), error);
  if (!parsed) {
    return NULL;
  }
  SharedRule *rule = malloc(sizeof *rule);
  char *json = json_of(source, original);
  if (!rule || !json) {
    rule_free(parsed);
    free(rule);
    free(json);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  *rule = (SharedRule){parsed, rule_controller(parsed), json,
                       .bytes = rule_bytes(parsed) + strlen(json), .holders = 1};
  digest_text(json, strlen(json), rule->digest);
  return rule;
}

SharedRule *shared_rule_read(const cJSON *object, Error *error) {
  const char *source = cJSON_IsObject(object) ? json_text(object, "source") : NULL;
  const char *original = source ? json_text(object, "original") : NULL;
  if (!source || cJSON_GetArraySize(object) != (original ? 2 : 1)) {
    error_set(error, ERROR_INVALID, "controller",
              "controller must be a name, or a rule as {\"source\": TEXT}");
    return NULL;
  }
  return shared_rule_parse(source, original, error);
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
  for (size_t i = 0; rule_library_at(i); i++) {
    if (strcmp(rule_library_at(i)->name, name) == 0) {
      return rule_library_at(i)->source;
    }
  }
  return NULL;
}

const char *library_rule_name(size_t index) {
  const LibraryRule *rule = rule_library_at(index);
  return rule ? rule->name : NULL;
}

SharedRule *shared_rule_hold(SharedRule *rule) {
  if (rule) {
    rule->holders++;
  }
  return rule;
}

void shared_rule_release(SharedRule *rule) {
  if (rule && --rule->holders == 0) {
    rule_free(rule->parsed);
    free(rule->json);
    free(rule);
  }
}
