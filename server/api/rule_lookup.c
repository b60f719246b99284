#include "api/rule_lookup.h"

#include "api/things.h"
#include "sessions/name_search.h"
#include "worlds/worlds.h"

bool is_builtin_controller(const char *name) {
  for (const World *const *world = worlds; *world; world++) {
    for (const Controller *const *controller = (*world)->controllers; *controller; controller++) {
      if (strcmp((*controller)->name, name) == 0) {
        return true;
      }
    }
  }
  return strncmp(name, "library.", strlen("library.")) == 0;
}

// Fails only if one of the caller's rules is nearer to the name than any built-in controller.
static bool suggest_own_rule(const Request *request, const char *name, Error *error) {
  NameSearch search = {.suggestion.typed = name};
  for (const World *const *world = worlds; *world; world++) {
    for (const Controller *const *controller = (*world)->controllers; *controller; controller++) {
      suggestion_offer(&search.suggestion, (*controller)->name);
    }
  }
  if (!name_search_stored(&search, request->api->sessions->disk.store, THING_RULE,
                          request->caller.user, error)) {
    return false;
  }
  return search.suggestion.nearest != search.nearest ||
         FAIL(error, ERROR_INVALID, "controller", "there is no controller \"%.100s\"%s", name,
              suggestion_text(&search.suggestion));
}

bool request_find_rule(const void *request, const char *name, cJSON **rule, Error *error) {
  Request as_reader = *(const Request *)request;
  as_reader.allow = ALLOW_SHARED;
  Thing thing;
  NameEntry entry = {0};
  *rule = NULL;
  if (is_builtin_controller(name)) {
    return true;
  }
  if (request_name_document(&as_reader, THING_RULE, name, &thing, error) &&
      !store_find_name(as_reader.api->sessions->disk.store, &thing, true, &entry, error)) {
    return false;
  }
  if (!entry.json) {
    return suggest_own_rule(&as_reader, name, error);
  }
  *rule = json_parse(entry.json, strlen(entry.json), &(JsonFault){0});
  free(entry.json);
  return *rule || FAIL_NO_MEMORY(error);
}

cJSON *request_params_with_rule(const Request *request, Error *error) {
  const char *name = param_text(request, "controller");
  cJSON *rule = NULL;
  if (name && !request_find_rule(request, name, &rule, error)) {
    return NULL;
  }
  cJSON *params = cJSON_CreateObject();
  bool is_whole = params && (!rule || cJSON_AddItemToObjectCS(params, "controller", rule));
  if (!is_whole) {
    cJSON_Delete(rule);
  }
  cJSON *param = NULL;
  cJSON_ArrayForEach (param, request->params) {
    if (is_whole && !(rule && strcmp(param->string, "controller") == 0)) {
      is_whole = cJSON_AddItemReferenceToObject(params, param->string, param);
    }
  }
  if (!is_whole) {
    cJSON_Delete(params);
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  return params;
}
