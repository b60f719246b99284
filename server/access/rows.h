// Users and shares, as they are read from the store.
#pragma once

#include "sessions/quota.h"
#include "store/share_rows.h"

// In order of rights.
typedef enum { ROLE_NONE, ROLE_GUEST, ROLE_MEMBER, ROLE_ADMIN } Role;

extern const char *const role_words[];

// Whom a token stands for. A guest holds a link, and `user` owns what it shows.
typedef struct {
  Role role;
  int64_t user, link;
} Caller;

// Its caller has ROLE_NONE where there is no token.
typedef struct {
  Digest digest;
  Caller caller;
} Key;

typedef struct User {
  int64_t id;
  const char *name; // NULL if the user has been removed
  Role role;
  Key key;
  Amounts quotas;
  struct User *next;
} User;

typedef struct Share {
  int64_t id;
  Thing thing; // its owner is NOBODY if the share has been removed
  int64_t member;
  Key key;                // of a link; with no member either, the share is with all
  int64_t maker, created; // of a link, as in its row
  struct Share *prev, *next;
} Share;

// Two lists, in which each item is one allocation. It starts as zeros.
typedef struct {
  User *users;
  Share *shares;
} Rows;

// Reads what has changed since it was last called, on the thread that writes. Members have
// `quotas`, and admins none, unless they have their own.
bool rows_read_changed(Rows *rows, Store *store, const Digest *owner, const Amounts *quotas,
                       Error *error);
void rows_clear(Rows *rows);

static inline bool share_is_link(const Share *share) {
  return share->key.caller.role == ROLE_GUEST;
}
