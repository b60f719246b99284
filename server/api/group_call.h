// A call that is one job on a group, and is answered when the job ends.
#pragma once

#include "api/request.h"
#include "sessions/group_job.h"

enum { GROUP_STEP_TICKS_MAX = 200000000, GROUP_REPLY_BYTES_MAX = 16 << 20 };

typedef struct GroupCall GroupCall;

typedef struct {
  size_t size; // of a struct that begins with a GroupCall
  GroupStage *begin;
  void (*clear)(GroupCall *call); // optional; its members start as zeros
  bool deletes;                   // as a GroupJob's
} GroupCallKind;

struct GroupCall {
  GroupJob job;
  Request request;
  const GroupCallKind *kind;
};

// The group that the parameter "group" names. If there is none for the caller, it ends the call and
// returns NULL.
Group *group_find(const Request *request);
// The job, not yet submitted. With no memory, it ends the call and returns NULL.
GroupCall *group_call_prepare(const Request *request, const GroupCallKind *kind);
// Submits it to the group that the parameter "group" names.
void group_call_start(const Request *request, const GroupCallKind *kind);

static inline const Request *group_request(const GroupJob *job) {
  return &((const GroupCall *)job)->request;
}

// A parameter with one item for each member, as a list or, for one member, the bare item. Leaves
// `*first` NULL if it is not given.
bool group_call_read_list(GroupJob *job, const char *name, const cJSON **first);

// Member i's seed, where the first's is `seed`.
uint64_t member_seed(uint64_t seed, size_t index);
// The members "group" and "sessions" of a reply.
void write_group_ids(JsonWriter *result, const Group *group);
