// What users can observe of a simulation: the fields that every session has, and its readouts.
#pragma once

#include "sessions/attributes.h"
#include "sessions/past.h"
#include "sessions/simulation.h"

typedef struct CommonField CommonField;

typedef struct {
  const char *name; // NULL for a part of a rule's state, which has a `path`
  const char *meaning;
  unsigned flags;            // as a Readout's
  const CommonField *common; // or else it is a readout
  const Readout *readout;
  const Controller *of; // that `readout` was found for
  char path[ATTRIBUTE_PATH_SIZE];
} ObservedField;

static inline const char *field_name(const ObservedField *field) {
  return field->name ? field->name : field->path;
}

// The fields of a spec's sessions in order; false past the last.
bool field_at(const Spec *spec, size_t index, ObservedField *field);
// Writes null if the simulation's controller has no such field, as may be so before a fork.
void field_write(JsonWriter *writer, const ObservedField *field, const Simulation *simulation);
// For a field that is a real number or a list of them. Returns how many it has, or 0 if it is
// anything else or has more than `capacity`.
size_t field_read_reals(const ObservedField *field, const Simulation *simulation, float *values,
                        size_t capacity);

enum { FIELD_LIST_MAX = 96 };

typedef struct {
  size_t count;
  ObservedField items[FIELD_LIST_MAX];
} FieldList;

typedef struct {
  const Spec *spec;
  History *past; // optional, off the loop: a field that is named may be of a controller in it
} FieldScope;

// `names` is a list of names or one name; NULL stands for every field that is not on request.
// Repeats are left out, and so are the names in `own`, which ends with NULL: those that the caller
// writes itself. A path into a rule's state is taken on trust: see attribute_paths_check.
bool fields_choose_in(FieldList *list, FieldScope scope, const cJSON *names, const char *const *own,
                      Error *error);

static inline bool fields_choose(FieldList *list, const Spec *spec, const cJSON *names,
                                 const char *const *own, Error *error) {
  return fields_choose_in(list, (FieldScope){spec}, names, own, error);
}

// About how many nanoseconds writing them takes. Of a field on request there is no telling: the
// first counts it as any other, and the second is then INFINITY.
double fields_least_cost(const FieldList *list, const Simulation *simulation);
double fields_cost(const FieldList *list, const Simulation *simulation);
// As members of the object that is open.
void fields_write(JsonWriter *writer, const FieldList *list, const Simulation *simulation);

// The member "observation", which every step has.
void observation_write(JsonWriter *writer, const Simulation *simulation);

// Lists the name and meaning of each field that the spec has.
void fields_describe(JsonWriter *writer, const Spec *spec);
