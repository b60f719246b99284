// Reads JSON strictly: RFC 8259, valid UTF-8, no repeated key, no \u0000 and only finite numbers.
#pragma once

#include "json/fault.h"

#include <cjson/cJSON.h>
#include <stddef.h>

enum { JSON_DEPTH_MAX = 32 };

// A fault names its line and column. Release the result with cJSON_Delete. Safe on any thread.
cJSON *json_parse(const char *text, size_t length, JsonFault *fault);

// An object's member, by exact name; NULL if there is none, or `object` is NULL.
const cJSON *json_member(const cJSON *object, const char *key);

// The bytes of a base64 string, for the caller to free; NULL if it is not base64.
void *json_read_base64(const cJSON *string, size_t *size);
