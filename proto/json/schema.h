// Checks a value against the part of JSON Schema that hebbd's own schemas use: type (one or a
// list), enum, const, minimum, maximum, exclusiveMinimum, minLength, maxLength, items, minItems,
// maxItems, properties, required, additionalProperties, maxProperties, anyOf and $ref within the
// document.
#pragma once

#include "json/fault.h"

#include <cjson/cJSON.h>

typedef struct JsonSchema JsonSchema;

// `schema` lies in `document`, which must outlive the result. NULL on a keyword that would go
// unchecked, or when out of memory.
JsonSchema *json_schema_compile(const cJSON *document, const cJSON *schema);
void json_schema_free(JsonSchema *schema);

// What `value` stands for: itself, or the target of its "$ref". NULL if that leads nowhere.
const cJSON *json_schema_follow(const cJSON *document, const cJSON *value);

// `path` names `value` in a fault, and may be "". A mistyped name gets the nearest one suggested,
// and passing maxItems, maxLength or maxProperties is `over_limit`. Safe on any thread.
bool json_schema_check(const JsonSchema *schema, const cJSON *value, const char *path,
                       JsonFault *fault);

// Reads an object's members as lax writers mean them, where the schema would else refuse their
// type: an optional one that is null is dropped, and an empty list becomes an empty object. A
// null in place of a number stays, to be refused, since it may have been NaN.
void json_schema_forgive(const JsonSchema *schema, cJSON *object);
