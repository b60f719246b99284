// Turns the names of fields that a call gives into a FieldList.
#pragma once

#include "sessions/fields.h"
#include "sessions/past.h"

typedef struct {
  const Spec *spec;
  History *past; // optional, off the loop: a field that is named may be of a controller in it
} FieldScope;

// `names` is a list of names or one name; NULL stands for every field that is not on request.
// Repeats are left out, and so are the names in `own`, which ends with NULL: those that the caller
// writes itself. A path into a rule's state is not checked here: see attribute_paths_check.
bool fields_choose_in(FieldList *list, FieldScope scope, const cJSON *names, const char *const *own,
                      Error *error);

static inline bool fields_choose(FieldList *list, const Spec *spec, const cJSON *names,
                                 const char *const *own, Error *error) {
  return fields_choose_in(list, (FieldScope){spec}, names, own, error);
}
