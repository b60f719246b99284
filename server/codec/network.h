// A state's learned fields, to and from JSON: each a number, a list, or lists of lists.
#pragma once

#include "base/state.h"
#include "json/writer.h"

// How many numbers it has.
size_t network_size(const Layout *layout);
void network_write_json(JsonWriter *writer, const Layout *layout, const State *state);
// Reads the fields that `object` names. On failure some may have been read.
bool network_read_json(const Layout *layout, State *state, const cJSON *object, Error *error);

// The parts of that. Their errors' messages are to follow the field's name.
const Field *network_field_named(const Layout *layout, const char *name, Error *error);
bool network_read_field(const Field *field, State *state, const cJSON *value, Error *error);
// Checks one value, and writes it to its place in a state.
bool network_put_value(const Field *field, void *place, double given, Error *error);
