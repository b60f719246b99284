// What tells the members of a population apart: their networks, and their own values of the
// controller's live parameters. It is constant once read, so workers share it.
#pragma once

#include "base/world.h"
#include "json/reader.h"

// The parameters of population.evaluate, and the bytes that came after them.
typedef struct {
  const cJSON *params;
  const char *attachment;
  size_t attachment_size;
} PopulationRequest;

// One learned field, for every member.
typedef struct {
  size_t field; // its place in the layout
  // Either each member's JSON, which may be NULL,
  const cJSON **items;
  // or a row of float32 for each member, at any alignment.
  const char *rows;
  size_t stride;     // the bytes from one member's row to the next
  uint32_t *offsets; // where in a state each value of a row goes
  void *decoded;     // the memory of `rows`, unless they are in the attachment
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

// Reads "networks", "attached" and "member_params", once `count` has been set. What the request
// points to must outlive `members`.
bool members_read(Members *members, const Model *model, const PopulationRequest *request,
                  Error *error);
void members_clear(Members *members);

// Writes a member's network into `values`, which is given->values, and marks those fields as given.
bool member_network(const Members *members, size_t member, const Layout *layout, State *values,
                    GivenNetwork *given, Error *error);
void member_settings(const Members *members, size_t member, Settings *settings);
