// The attributes of a rule's `self`, which are fields of its model's layout. A caller can observe
// one of them as "state.NAME", and one number of it as "state.NAME.I.J".
#pragma once

#include "base/world.h"
#include "json/reader.h"
#include "json/writer.h"

enum { ATTRIBUTE_PATH_SIZE = 112 }; // room for the longest name, with an index for each axis

// A list of each one's name and shape, and whether it is in the network.
void attributes_describe(JsonWriter *writer, const Model *model);

// Whether a field's name has the form of a path.
bool is_attribute_path(const char *name);
// Refuses any path among `names`, a list or one name, that leads nowhere in this model.
bool attribute_paths_check(const Model *model, const cJSON *names, Error *error);
// How many numbers a path leads to; 0 if it leads nowhere.
size_t attribute_path_count(const Model *model, const char *path);
// Writes null if the path leads nowhere, as may be so before a fork.
void attribute_path_write(JsonWriter *writer, const Model *model, const State *state,
                          const char *path);
