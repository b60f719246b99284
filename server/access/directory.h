// The users and shares, in memory. It follows the store's rows, so that the store alone knows what
// a change entails.
#pragma once

#include "access/rows.h"

// Trees of <search.h>. It starts as zeros.
typedef struct {
  void *users_by_id, *users_by_name, *shares_by_id, *shared_things, *keys;
  size_t user_count;
} Directory;

// Takes over the rows, and sets `*withdrew` if any of them replaces or ends one that was there.
// With no memory it fails closed: all that has ended is gone, and some of what is new is missing.
bool directory_apply(Directory *directory, Rows *changed, bool *withdrew, Error *error);
void directory_clear(Directory *directory);

// ROLE_NONE if it is nobody's.
Caller directory_identify(const Directory *directory, const Digest *digest);
// Each is NULL if there is none.
const User *directory_user(const Directory *directory, int64_t id);
const User *directory_user_named(const Directory *directory, const char *name);
const Share *directory_link(const Directory *directory, int64_t link);
// The first of a list, oldest first.
const Share *directory_shares(const Directory *directory, const Thing *thing);

// 0 for the same thing.
int things_compare(const Thing *a, const Thing *b);

// In order of name, and ended by NULL, for the caller to free. NULL with no memory.
const User **directory_list_users(const Directory *directory);
