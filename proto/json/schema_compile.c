#include "json/reader.h"
#include "json/rule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char *const type_words[TYPE_COUNT] = {"object",  "array",   "string", "number",
                                                   "integer", "boolean", "null"};

// Keywords that describe a value and ask nothing of it.
static const char *const annotations[] = {"title",    "description", "default",         "examples",
                                          "$comment", "deprecated",  "contentEncoding", "$defs"};

static const struct {
  const char *keyword;
  size_t offset;
  double unbounded;
} bounds[] = {
    {"minimum", offsetof(Rule, minimum), -HUGE_VAL},
    {"maximum", offsetof(Rule, maximum), HUGE_VAL},
    {"exclusiveMinimum", offsetof(Rule, exclusive_minimum), -HUGE_VAL},
    {"minLength", offsetof(Rule, min_length), 0},
    {"maxLength", offsetof(Rule, max_length), HUGE_VAL},
    {"minItems", offsetof(Rule, min_items), 0},
    {"maxItems", offsetof(Rule, max_items), HUGE_VAL},
    {"maxProperties", offsetof(Rule, max_properties), HUGE_VAL},
};

static double *bound_of(Rule *rule, size_t index) {
  return (double *)((char *)rule + bounds[index].offset);
}

static bool is_annotation(const char *keyword) {
  for (size_t i = 0; i < COUNT(annotations); i++) {
    if (!strcmp(keyword, annotations[i])) {
      return true;
    }
  }
  return !strncmp(keyword, "x-", 2);
}

static const cJSON *point_into(const cJSON *document, const char *pointer) {
  char steps[256];
  if (!pointer || *pointer != '#' || !memccpy(steps, pointer + 1, '\0', sizeof steps)) {
    return NULL;
  }
  char *rest = NULL;
  for (char *step = strtok_r(steps, "/", &rest); step; step = strtok_r(NULL, "/", &rest)) {
    document = json_member(document, step);
  }
  return document;
}

const cJSON *json_schema_follow(const cJSON *document, const cJSON *value) {
  for (int hops = 0; hops < JSON_DEPTH_MAX; hops++) {
    const cJSON *reference = json_member(value, "$ref");
    if (!reference) {
      return value;
    }
    const cJSON *beside;
    cJSON_ArrayForEach (beside, value) {
      if (beside != reference && !is_annotation(beside->string)) {
        return NULL;
      }
    }
    value = point_into(document, reference->valuestring);
  }
  return NULL;
}

static bool add_type(Rule *rule, const cJSON *word) {
  for (unsigned i = 0; word->valuestring && i < TYPE_COUNT; i++) {
    if (!strcmp(word->valuestring, type_words[i])) {
      rule->types |= 1U << i;
      return true;
    }
  }
  return false;
}

static bool compile_types(Rule *rule, const cJSON *types) {
  rule->types = 0;
  const cJSON *word;
  cJSON_ArrayForEach (word, types) {
    if (!add_type(rule, word)) {
      return false;
    }
  }
  return types->child || add_type(rule, types);
}

static const Rule *compile(JsonSchema *schema, const cJSON *source);

static bool compile_each(JsonSchema *schema, Rules *rules, const cJSON *sources) {
  rules->items = calloc((size_t)cJSON_GetArraySize(sources) + 1, sizeof *rules->items);
  const cJSON *source;
  cJSON_ArrayForEach (source, sources) {
    const Rule *rule = compile(schema, source);
    if (!rule || !rules->items) {
      return false;
    }
    rules->items[rules->count++] = (struct NamedRule){source->string, rule};
  }
  return true;
}

static bool all_strings(const cJSON *list) {
  const cJSON *item;
  cJSON_ArrayForEach (item, list) {
    if (!cJSON_IsString(item)) {
      return false;
    }
  }
  return cJSON_IsArray(list);
}

static bool compile_keyword(JsonSchema *schema, Rule *rule, const cJSON *value) {
  const char *keyword = value->string;
  for (size_t i = 0; i < COUNT(bounds); i++) {
    if (!strcmp(keyword, bounds[i].keyword)) {
      *bound_of(rule, i) = value->valuedouble;
      return cJSON_IsNumber(value);
    }
  }
  if (!strcmp(keyword, "type")) {
    return compile_types(rule, value);
  }
  if (!strcmp(keyword, "enum")) {
    return cJSON_IsArray(rule->choices = value);
  }
  if (!strcmp(keyword, "const")) {
    return (rule->constant = value);
  }
  if (!strcmp(keyword, "required")) {
    return all_strings(rule->required = value);
  }
  if (!strcmp(keyword, "items")) {
    return (rule->items = compile(schema, value));
  }
  if (!strcmp(keyword, "additionalProperties")) {
    return (rule->other_properties = compile(schema, value));
  }
  if (!strcmp(keyword, "properties")) {
    return cJSON_IsObject(value) && compile_each(schema, &rule->properties, value);
  }
  if (!strcmp(keyword, "anyOf")) {
    return cJSON_IsArray(value) && compile_each(schema, &rule->any_of, value);
  }
  return is_annotation(keyword);
}

static const Rule *compile(JsonSchema *schema, const cJSON *source) {
  source = json_schema_follow(schema->document, source);
  for (const Rule *known = schema->rules; known; known = known->next) {
    if (known->source == source) {
      return known;
    }
  }
  Rule *rule = cJSON_IsObject(source) || cJSON_IsBool(source) ? malloc(sizeof *rule) : NULL;
  if (!rule) {
    return NULL;
  }
  *rule = (Rule){schema->rules, source, cJSON_IsFalse(source) ? 0 : TYPE_ANY};
  schema->rules = rule;
  for (size_t i = 0; i < COUNT(bounds); i++) {
    *bound_of(rule, i) = bounds[i].unbounded;
  }
  const cJSON *keyword;
  cJSON_ArrayForEach (keyword, source) {
    if (!compile_keyword(schema, rule, keyword)) {
      return NULL;
    }
  }
  return rule;
}

JsonSchema *json_schema_compile(const cJSON *document, const cJSON *schema) {
  JsonSchema *compiled = calloc(1, sizeof *compiled);
  if (!compiled) {
    return NULL;
  }
  compiled->document = document;
  compiled->root = compile(compiled, schema);
  if (!compiled->root) {
    json_schema_free(compiled);
    return NULL;
  }
  return compiled;
}

void json_schema_free(JsonSchema *schema) {
  while (schema && schema->rules) {
    Rule *rule = schema->rules;
    schema->rules = rule->next;
    free(rule->properties.items);
    free(rule->any_of.items);
    free(rule);
  }
  free(schema);
}
