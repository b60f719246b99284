// Users, and the handing over of what they own.
#pragma once

#include "store/store.h"

#include <stddef.h>
#include <stdint.h>

enum { NOBODY = 0, OWNER = 1 }; // ids
enum { USERS_MAX = 10000 };

// A token's hash.
typedef struct {
  uint8_t bytes[32];
} Digest;

// Its strings last only as long as the visit.
typedef struct {
  int64_t id;
  const char *name; // NULL if the user has been removed
  bool admin;
  const Digest *digest; // NULL if there is none
  const char *quotas;   // a JSON object
} UserRow;

typedef bool UserVisitor(void *context, const UserRow *row, Error *error);

// For the thread that writes, as is all else here. Visits those added, changed or removed since the
// last time; at first, all.
bool store_take_changed_users(Store *store, UserVisitor *visit, void *context, Error *error);

// Leaves `*added` false if the name is taken.
bool store_add_user(Store *store, const UserRow *row, bool *added, Error *error);
// Fails if there are now more than USERS_MAX.
bool store_check_users(Store *store, Error *error);
// `admin` is NULL to leave it; one who stops being an admin loses their links to others' work.
// `quotas` is a JSON merge patch.
bool store_change_user(Store *store, int64_t id, const bool *admin, const char *quotas,
                       Error *error);
// Fails unless the user's token is still one of the two, and they are still an admin if they were.
bool store_check_caller(Store *store, int64_t id, bool admin, const Digest tokens[2], Error *error);
// NULL revokes the token, and the links that the user made or that show their work.
bool store_set_token(Store *store, int64_t id, const Digest *digest, Error *error);
// What removing a user would affect, beside their usage.
enum { HOLDING_COUNT = 6 };
extern const char *const holding_words[HOLDING_COUNT];
// Unlike the rest, it is for any thread.
bool store_count_holdings(Store *store, int64_t id, int64_t counts[HOLDING_COUNT], Error *error);

// What they own passes to the new owner. If that is NOBODY it goes with them, but for their
// sessions, which must have been deleted.
bool store_remove_user(Store *store, int64_t id, int64_t new_owner, Error *error);
