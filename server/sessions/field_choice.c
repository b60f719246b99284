#include "sessions/field_choice.h"

#include "codec/listed.h"
#include "json/suggestion.h"

#include <assert.h>
#include <stdio.h>

static bool is_covered(const FieldList *list, const char *const *own, const char *name) {
  for (; *own; own++) {
    if (strcmp(*own, name) == 0) {
      return true;
    }
  }
  for (size_t i = 0; i < list->count; i++) {
    if (strcmp(field_name(&list->items[i]), name) == 0) {
      return true;
    }
  }
  return false;
}

static bool find_field(const Spec *spec, const char *name, ObservedField *field) {
  for (size_t i = 0; field_at(spec, i, field); i++) {
    if (strcmp(field->name, name) == 0) {
      return true;
    }
  }
  return false;
}

static bool find_in_past(FieldScope scope, const char *name, ObservedField *field, bool *found,
                         Error *error) {
  Spec spec = {scope.spec->world};
  for (const Controller *const *controller = spec.world->controllers; *controller && !*found;
       controller++) {
    spec.controller = *controller;
    if (find_field(&spec, name, field) &&
        !history_had_controller(scope.past, *controller, found, error)) {
      return false;
    }
  }
  return true;
}

static bool choose_named(FieldList *list, FieldScope scope, const char *name,
                         const char *const *own, Error *error) {
  const Spec *spec = scope.spec;
  ObservedField field;
  if (is_covered(list, own, name)) {
    return true;
  }
  if (is_attribute_path(name)) {
    field = (ObservedField){0};
    snprintf(field.path, sizeof field.path, "%s", name);
    list->items[list->count++] = field;
    return true;
  }
  bool found = find_field(spec, name, &field);
  if (!found && scope.past && !find_in_past(scope, name, &field, &found, error)) {
    return false;
  }
  if (found) {
    list->items[list->count++] = field;
    return true;
  }
  Suggestion suggestion = {.typed = name};
  for (size_t i = 0; field_at(spec, i, &field); i++) {
    suggestion_offer(&suggestion, field.name);
  }
  return FAIL(error, ERROR_INVALID, "fields", "this session has no field \"%.80s\"%s", name,
              suggestion_text(&suggestion));
}

bool fields_choose_in(FieldList *list, FieldScope scope, const cJSON *names, const char *const *own,
                      Error *error) {
  list->count = 0;
  ObservedField field;
  for (size_t i = 0; !names && list->count < FIELD_LIST_MAX && field_at(scope.spec, i, &field);
       i++) {
    if (!(field.flags & READOUT_ON_REQUEST) && !is_covered(list, own, field.name)) {
      list->items[list->count++] = field;
    }
  }
  assert(listed_count(names) <= FIELD_LIST_MAX); // the protocol allows no more
  for (const cJSON *name = first_listed(names); name; name = next_listed(names, name)) {
    if (!choose_named(list, scope, name->valuestring, own, error)) {
      return false;
    }
  }
  return true;
}
