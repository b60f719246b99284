// A schema's compiled form, which schema_compile.c makes and schema_check.c applies.
#pragma once

#include "json/schema.h"

enum {
  TYPE_OBJECT = 1 << 0,
  TYPE_ARRAY = 1 << 1,
  TYPE_STRING = 1 << 2,
  TYPE_NUMBER = 1 << 3,
  TYPE_INTEGER = 1 << 4,
  TYPE_BOOLEAN = 1 << 5,
  TYPE_NULL = 1 << 6,
  TYPE_COUNT = 7,
  TYPE_ANY = (1 << TYPE_COUNT) - 1,
};

typedef struct Rule Rule;

typedef struct {
  size_t count;
  struct NamedRule {
    const char *name;
    const Rule *rule;
  } * items;
} Rules;

// A NULL rule allows anything.
struct Rule {
  Rule *next; // all of one schema's rules, which may refer to each other in circles
  const cJSON *source;
  unsigned types;
  const cJSON *choices, *constant, *required;
  double minimum, maximum, exclusive_minimum;
  double min_length, max_length, min_items, max_items, max_properties;
  const Rule *items, *other_properties;
  Rules properties, any_of;
};

struct JsonSchema {
  const cJSON *document;
  const Rule *root;
  Rule *rules;
};
