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
  const char *name;
  bool admin;
  const Digest *digest; // NULL if there is none
  const char *quotas;   // a JSON object
} UserRow;

typedef bool UserVisitor(void *context, const UserRow *row, Error *error);

// For the thread that writes, as is all else here. In order of id.
bool store_each_user(Store *store, UserVisitor *visit, void *context, Error *error);

// Leaves `*added` false if the name is taken.
bool store_add_user(Store *store, const UserRow *row, bool *added, Error *error);
// `admin` is NULL to leave it. `quotas` is a JSON merge patch.
bool store_change_user(Store *store, int64_t id, const bool *admin, const char *quotas,
                       Error *error);
// Fails unless the user's token is still one of the two, and they are still an admin if they were.
bool store_check_caller(Store *store, int64_t id, bool admin, const Digest tokens[2], Error *error);
// NULL revokes the token, and the user's links.
bool store_set_token(Store *store, int64_t id, const Digest *digest, Error *error);
// What they own passes to the heir. If that is NOBODY it goes with them, but for their sessions,
// which must have been deleted.
bool store_remove_user(Store *store, int64_t id, int64_t heir, Error *error);
