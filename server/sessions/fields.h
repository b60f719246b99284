// What users can observe of a simulation: the fields that every session has, and its readouts.
#pragma once

#include "sessions/attributes.h"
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

// About how many nanoseconds writing them takes. A field on request can be of any size. The first
// function counts it like any other field, and the second returns INFINITY.
double fields_least_cost(const FieldList *list, const Simulation *simulation);
double fields_cost(const FieldList *list, const Simulation *simulation);
// As members of the object that is open.
void fields_write(JsonWriter *writer, const FieldList *list, const Simulation *simulation);

// The member "observation", which every step has.
void observation_write(JsonWriter *writer, const Simulation *simulation);

// Lists the name and meaning of each field that the spec has.
void fields_describe(JsonWriter *writer, const Spec *spec);
