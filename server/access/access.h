// Who may do what. Every call passes access_check_role, and whatever it names access_check; lists
// show what that would let through.
#pragma once

#include "access/directory.h"
#include "access/token.h"
#include "access/user_name.h"
#include "sessions/sessions.h"

// Who may call a method. Admins always may.
typedef enum {
  ALLOW_OWNER,  // members, on what they own; so a method that says nothing is closed to others
  ALLOW_SHARED, // and on what is shared with them
  ALLOW_GUESTS, // and guests, on what their link is to
  ALLOW_ANYONE, // even before signing in
  ALLOW_ADMINS, // and nobody else
} Allow;

typedef struct {
  Sessions *sessions;
  Digest owner;
  // Called when a token, a role or a share may have ended.
  void (*withdrawn)(void *context);
  void *context;

  uv_mutex_t lock;     // which only other threads than the loop's need to read the directory
  Directory directory; // what it gives lasts until the loop's next turn

  Follower follower; // of the disk: a write that changes users or shares must be `followed`
  Rows changed;
  bool withdrew;
} Access;

// Before the loop runs.
bool access_start(Access *access, Sessions *sessions, const Token *owner, Error *error);
void access_clear(Access *access);
// Drops the shares of something that has been deleted.
void access_forget(Access *access, const Thing *thing);

bool access_check_role(Caller caller, Allow allow, Error *error);

// The rest are safe on any thread.
// What the caller may not see is refused just as if it were not there.
bool access_check(Access *access, Caller caller, Allow allow, const Thing *thing, Error *error);
bool access_can_see(Access *access, Caller caller, const Thing *thing);
// Fails with ERROR_NOT_FOUND. `given` is its id or name.
bool no_such_thing(ThingKind kind, const char *given, Error *error);

// NOBODY if there is no such user.
int64_t access_user_named(Access *access, const char *name);
typedef struct {
  char text[4 * USER_NAME_LETTERS_MAX + 1];
} UserName;
UserName access_user_name(Access *access, int64_t user);
