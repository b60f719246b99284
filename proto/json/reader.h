// Reads JSON strictly: RFC 8259, valid UTF-8, no repeated key, no \u0000 and only finite numbers.
// A byte order mark is skipped.
#pragma once

#include "json/fault.h"

#include <cjson/cJSON.h>
#include <stddef.h>

enum {
  JSON_DEPTH_MAX = 32,
  JSON_VALUES_MAX = 2000000,   // each takes about 80 bytes once parsed
  JSON_NUMBER_LENGTH_MAX = 63, // cJSON reads no further
};

// A fault names its line and column. Release the result with cJSON_Delete. Safe on any thread.
cJSON *json_parse(const char *text, size_t length, JsonFault *fault);

// json_parse in two halves, for a caller that answers for each part of a text by itself. The first
// lets repeated keys and numbers such as 1e999 through, and the second finds them. `path` names
// `value` in a fault, and may be "".
cJSON *json_parse_syntax(const char *text, size_t length, JsonFault *fault);
bool json_check_values(const cJSON *value, const char *path, JsonFault *fault);

// A value as it was written, in a text that has been parsed.
typedef struct {
  const char *text;
  size_t length;
} JsonSpan;

// The value that follows `previous` in a list or an object; the first, if `previous` is zeros.
JsonSpan json_next_span(JsonSpan container, JsonSpan previous);

// An object's member, by exact name; NULL if there is none, or `object` is NULL.
const cJSON *json_member(const cJSON *object, const char *key);
// A member's value: NULL, or `otherwise`, if there is none of that type.
const char *json_text(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key, double otherwise);
bool json_has_text(const cJSON *object, const char *key, const char *text);

// The bytes of a base64 string, for the caller to free; NULL if it is not base64. It may be broken
// into lines, as many encoders do unasked.
void *json_read_base64(const cJSON *string, size_t *size);
