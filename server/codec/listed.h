// Wherever a request or a spec takes a list, a bare value stands for a list of one. These functions
// walk either form. NULL is an empty list.
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <string.h>

static inline const cJSON *first_listed(const cJSON *list) {
  return list && cJSON_IsArray(list) ? list->child : list;
}

static inline const cJSON *next_listed(const cJSON *list, const cJSON *item) {
  return item == list ? NULL : item->next;
}

static inline size_t listed_count(const cJSON *list) {
  return cJSON_IsArray(list) ? (size_t)cJSON_GetArraySize(list) : list != NULL;
}

static inline bool listed_has_text(const cJSON *list, const char *text) {
  for (const cJSON *item = first_listed(list); item; item = next_listed(list, item)) {
    if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0) {
      return true;
    }
  }
  return false;
}
