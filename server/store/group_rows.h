// What the store knows of a group beside its members.
#pragma once

#include "store/store.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int64_t id, owner;
  size_t count;
  char world[16], controller[CONTROLLER_NAME_SIZE];
  char *name; // may be NULL
  int64_t step;
  uint64_t last_call; // a fingerprint of the call that led to `step`, or 0
} GroupRow;

bool store_add_group(Store *store, const GroupRow *row, Error *error);
// Writes what can change: the step, and the last call with its reply, which may be NULL.
bool store_update_group(Store *store, const GroupRow *row, const char *last_reply, Error *error);
bool store_delete_group(Store *store, int64_t id, Error *error);

// Takes over the row's name, even if it fails.
typedef bool GroupRowTaker(void *context, const GroupRow *row, Error *error);

// In the order of their ids.
bool store_read_groups(Store *store, GroupRowTaker *take, void *context, Error *error);
// `*reply` is for the caller to free.
bool store_find_group_reply(Store *store, int64_t id, char **reply, Error *error);
