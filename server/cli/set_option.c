#include "cli/set_option.h"

#include "json/reader.h"

#include <stdlib.h>
#include <string.h>

cJSON *set_option_value(const char *text) {
  char *end = NULL;
  double number = strtod(text, &end);
  if (end != text && !*end) {
    return cJSON_CreateNumber(number);
  }
  JsonFault fault;
  cJSON *value = json_parse(text, strlen(text), &fault);
  return value ? value : cJSON_CreateString(text);
}

static bool add_option(cJSON *params, const char *option, Error *error) {
  const char *equals = strchr(option, '=');
  if (!equals) {
    return FAIL(error, ERROR_INVALID, "", "--set takes NAME=VALUE, not \"%.80s\"", option);
  }
  char *name = strndup(option, (size_t)(equals - option));
  cJSON *value = set_option_value(equals + 1);
  bool added = cJSON_AddItemToObject(params, name, value);
  free(name);
  if (!added) {
    cJSON_Delete(value);
    return FAIL_NO_MEMORY(error);
  }
  return true;
}

cJSON *set_options_read(const char *const *options, Error *error) {
  cJSON *params = cJSON_CreateObject();
  if (!params) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  for (; options && *options; options++) {
    if (!add_option(params, *options, error)) {
      cJSON_Delete(params);
      return NULL;
    }
  }
  return params;
}
