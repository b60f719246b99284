#include "json/reader.h"
#include "json/rule.h"
#include "json/suggestion.h"
#include "json/writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const type_phrases[TYPE_COUNT] = {
    "an object", "a list", "a string", "a number", "a whole number", "true or false", "null"};

static bool check(const Rule *rule, const cJSON *value, const JsonPath *path, JsonFault *fault);

static unsigned types_of(const cJSON *value) {
  switch (value->type & 0xFF) {
  case cJSON_Number:
    return TYPE_NUMBER | (value->valuedouble == floor(value->valuedouble) ? TYPE_INTEGER : 0);
  case cJSON_String:
    return TYPE_STRING;
  case cJSON_Array:
    return TYPE_ARRAY;
  case cJSON_Object:
    return TYPE_OBJECT;
  case cJSON_NULL:
    return TYPE_NULL;
  default:
    return TYPE_BOOLEAN;
  }
}

static unsigned types_allowed(const Rule *rule) {
  unsigned types = 0;
  for (size_t i = 0; i < rule->any_of.count; i++) {
    types |= types_allowed(rule->any_of.items[i].rule);
  }
  const cJSON *choice;
  cJSON_ArrayForEach (choice, rule->choices) {
    types |= types_of(choice);
  }
  return types && rule->types == TYPE_ANY ? types : rule->types;
}

static bool refuse_type(unsigned allowed, const cJSON *value, const JsonPath *path,
                        JsonFault *fault) {
  if (!allowed) {
    return json_fault_at(fault, path, "is not allowed");
  }
  char wanted[128] = "";
  char *end = wanted;
  for (unsigned i = 0; i < TYPE_COUNT; i++) {
    if (allowed & 1U << i) {
      end = stpcpy(stpcpy(end, end == wanted ? "" : " or "), type_phrases[i]);
    }
  }
  if (cJSON_IsNumber(value)) {
    return json_fault_at(fault, path, "must be %s, not %.15g", wanted, value->valuedouble);
  }
  return json_fault_at(fault, path, "must be %s, not %s", wanted,
                       cJSON_IsBool(value) ? (cJSON_IsTrue(value) ? "true" : "false")
                                           : type_phrases[__builtin_ctz(types_of(value))]);
}

static bool refuse_choice(const cJSON *allowed, const char *preamble, const char *hint,
                          const JsonPath *path, JsonFault *fault) {
  JsonWriter writer = {0};
  json_tree(&writer, allowed);
  char *text = json_take(&writer);
  json_fault_at(fault, path, "must be %s%.200s%s", preamble, text ? text : "its values", hint);
  free(text);
  return false;
}

static bool check_choices(const Rule *rule, const cJSON *value, const JsonPath *path,
                          JsonFault *fault) {
  const cJSON *choice;
  cJSON_ArrayForEach (choice, rule->choices) {
    if (cJSON_Compare(choice, value, true)) {
      return true;
    }
  }
  Suggestion suggestion = {.typed = value->valuestring};
  cJSON_ArrayForEach (choice, rule->choices) {
    if (value->valuestring && choice->valuestring) {
      suggestion_offer(&suggestion, choice->valuestring);
    }
  }
  return refuse_choice(rule->choices, "one of ", suggestion_text(&suggestion), path, fault);
}

static bool check_number(const Rule *rule, double number, const JsonPath *path, JsonFault *fault) {
  if (number < rule->minimum) {
    return json_fault_at(fault, path, "must be at least %.16g, not %.16g", rule->minimum, number);
  }
  if (number <= rule->exclusive_minimum) {
    return json_fault_at(fault, path, "must be more than %.16g, not %.16g", rule->exclusive_minimum,
                         number);
  }
  return number <= rule->maximum ||
         json_fault_at(fault, path, "must be at most %.16g, not %.16g", rule->maximum, number);
}

static bool check_size(size_t size, double low, double high, const char *unit, const JsonPath *path,
                       JsonFault *fault) {
  bool over = (double)size > high;
  if (!over && (double)size >= low) {
    return true;
  }
  double bound = over ? high : low;
  const char *side = over ? "at most " : "at least ";
  json_fault_at(fault, path, "must have %s%.0f %s%s, not %zu", low == high ? "" : side, bound, unit,
                bound == 1 ? "" : "s", size);
  fault->over_limit = over && low != high; // a list of fixed length has a shape, not a limit
  return false;
}

static bool check_string(const Rule *rule, const char *text, const JsonPath *path,
                         JsonFault *fault) {
  if (rule->min_length <= 0 && isinf(rule->max_length)) {
    return true; // as for base64, which is long
  }
  size_t characters = 0;
  for (; *text; text++) {
    characters += (*text & 0xC0) != 0x80;
  }
  return check_size(characters, rule->min_length, rule->max_length, "character", path, fault);
}

static bool check_list(const Rule *rule, const cJSON *list, const JsonPath *path,
                       JsonFault *fault) {
  size_t count = (size_t)cJSON_GetArraySize(list);
  if (!check_size(count, rule->min_items, rule->max_items, "item", path, fault)) {
    return false;
  }
  JsonPath step = {.parent = path};
  for (const cJSON *item = list->child; rule->items && item; item = item->next, step.index++) {
    if (!check(rule->items, item, &step, fault)) {
      return false;
    }
  }
  return true;
}

static const Rule *rule_of_property(const Rule *rule, const char *name) {
  const Rules *known = &rule->properties;
  for (size_t i = 0; i < known->count; i++) {
    if (known->items[i].name[0] == name[0] && !strcmp(known->items[i].name, name)) {
      return known->items[i].rule;
    }
  }
  return NULL;
}

static bool check_member(const Rule *rule, const cJSON *member, const JsonPath *path,
                         JsonFault *fault) {
  const Rules *known = &rule->properties;
  const Rule *own = rule_of_property(rule, member->string);
  if (own) {
    return check(own, member, path, fault);
  }
  if (!rule->other_properties || rule->other_properties->types) {
    return check(rule->other_properties, member, path, fault);
  }
  Suggestion suggestion = {.typed = member->string};
  for (size_t i = 0; i < known->count; i++) {
    suggestion_offer(&suggestion, known->items[i].name);
  }
  return json_fault_at(fault, path, "is not a known name%s", suggestion_text(&suggestion));
}

static bool check_object(const Rule *rule, const cJSON *object, const JsonPath *path,
                         JsonFault *fault) {
  size_t count = (size_t)cJSON_GetArraySize(object);
  if (!check_size(count, 0, rule->max_properties, "member", path, fault)) {
    return false;
  }
  const cJSON *item;
  cJSON_ArrayForEach (item, object) {
    if (!check_member(rule, item, &(JsonPath){path, item->string}, fault)) {
      return false;
    }
  }
  cJSON_ArrayForEach (item, rule->required) {
    if (!json_member(object, item->valuestring)) {
      return json_fault_at(fault, &(JsonPath){path, item->valuestring}, "is required");
    }
  }
  return true;
}

// The fault is that of the alternative which the value followed furthest.
static bool check_any_of(const Rule *rule, const cJSON *value, const JsonPath *path,
                         JsonFault *fault) {
  bool tried = false;
  for (size_t i = 0; i < rule->any_of.count; i++) {
    const Rule *alternative = rule->any_of.items[i].rule;
    JsonFault own;
    if (!(types_allowed(alternative) & types_of(value))) {
      continue;
    }
    if (check(alternative, value, path, &own)) {
      return true;
    }
    if (!tried || strlen(own.field) > strlen(fault->field)) {
      *fault = own;
    }
    tried = true;
  }
  return !tried && refuse_type(types_allowed(rule), value, path, fault);
}

static bool check(const Rule *rule, const cJSON *value, const JsonPath *path, JsonFault *fault) {
  if (!rule) {
    return true;
  }
  unsigned types = types_of(value);
  if (!(rule->types & types)) {
    return refuse_type(rule->types, value, path, fault);
  }
  if (rule->constant && !cJSON_Compare(rule->constant, value, true)) {
    return refuse_choice(rule->constant, "", "", path, fault);
  }
  if ((rule->choices && !check_choices(rule, value, path, fault)) ||
      (rule->any_of.count && !check_any_of(rule, value, path, fault))) {
    return false;
  }
  if (types & TYPE_NUMBER) {
    return check_number(rule, value->valuedouble, path, fault);
  }
  if (types & TYPE_STRING) {
    return check_string(rule, value->valuestring, path, fault);
  }
  if (types & TYPE_ARRAY) {
    return check_list(rule, value, path, fault);
  }
  if (types & TYPE_OBJECT) {
    return check_object(rule, value, path, fault);
  }
  return true;
}

bool json_schema_check(const JsonSchema *schema, const cJSON *value, const char *path,
                       JsonFault *fault) {
  return check(schema->root, value, &(JsonPath){.key = path}, fault);
}

static bool is_required(const Rule *rule, const char *name) {
  const cJSON *item;
  cJSON_ArrayForEach (item, rule->required) {
    if (!strcmp(item->valuestring, name)) {
      return true;
    }
  }
  return false;
}

void json_schema_forgive(const JsonSchema *schema, cJSON *object) {
  for (cJSON *member = object->child, *next; member; member = next) {
    next = member->next;
    unsigned type = member->child ? 0 : types_of(member) & (TYPE_NULL | TYPE_ARRAY);
    const Rule *rule = type ? rule_of_property(schema->root, member->string) : NULL;
    if (!rule || types_allowed(rule) & type) {
      continue;
    }
    bool takes_number = types_allowed(rule) & (TYPE_NUMBER | TYPE_INTEGER);
    if (type == TYPE_NULL && !takes_number && !is_required(schema->root, member->string)) {
      cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    } else if (type == TYPE_ARRAY && types_allowed(rule) & TYPE_OBJECT) {
      member->type = cJSON_Object;
    }
  }
}
