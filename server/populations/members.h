// What tells the members of a population apart: their networks, and their own values of the
// controller's live parameters. It is constant once read, so workers share it.
#pragma once

#include "base/world.h"
#include "json/reader.h"

// One learned field, for every member.
typedef struct {
  size_t field; // its place in the layout
  // Either each member's JSON, which may be NULL,
  const cJSON **items;
  // or all their values, member after member, and where in a state each of a member's goes.
  float *values;
  uint32_t *offsets;
} MemberArray;

// One parameter, for every member.
typedef struct {
  size_t setting; // its place in the settings
  double *values;
} MemberParam;

// It starts as zeros.
typedef struct {
  size_t count;
  size_t array_count, param_count;
  MemberArray arrays[LAYOUT_FIELDS_MAX];
  MemberParam params[SETTINGS_MAX];
  size_t bytes; // the memory that it holds, roughly
} Members;

// Reads "count", "networks" and "member_params" of the request, which must outlive `members`.
bool members_read(Members *members, const Model *model, const cJSON *request, Error *error);
void members_clear(Members *members);

// Writes a member's network into `values`, which is given->values, and marks those fields as given.
bool member_network(const Members *members, size_t member, const Layout *layout, State *values,
                    GivenNetwork *given, Error *error);
void member_settings(const Members *members, size_t member, Settings *settings);
