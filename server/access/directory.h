// The users and shares as the store had them at one moment. It never changes: a newer one takes its
// place, so that the store alone knows what a change entails.
#pragma once

#include "sessions/quota.h"
#include "store/share_rows.h"

// In order of rights.
typedef enum { ROLE_NONE, ROLE_GUEST, ROLE_MEMBER, ROLE_ADMIN } Role;

extern const char *const role_words[];

typedef struct {
  int64_t id;
  char *name;
  Role role;
  bool revoked;
  Amounts quotas;
} User;

typedef struct {
  Thing thing;
  int64_t member, link; // neither, if it is with all
} Share;

// Whom a token stands for. A guest holds a link, and `user` is the one who made it.
typedef struct {
  Role role;
  int64_t user, link;
} Caller;

typedef struct {
  User *users; // by id
  Share *shares;
  struct Key *keys;
  size_t user_count, share_count, key_count;
} Directory;

// For the thread that writes. Members have `quotas`, and admins none, unless they have their own.
Directory *directory_read(Store *store, const Digest *owner, const Amounts *quotas, Error *error);
void directory_free(Directory *directory); // NULL is fine

// ROLE_NONE if it is nobody's.
Caller directory_identify(const Directory *directory, const Digest *digest);
// Each is NULL if there is none.
const User *directory_user(const Directory *directory, int64_t id);
const User *directory_user_named(const Directory *directory, const char *name);
const Share *directory_link(const Directory *directory, int64_t link);

typedef struct {
  const Share *first, *end;
} Shares;

Shares directory_shares(const Directory *directory, const Thing *thing);
