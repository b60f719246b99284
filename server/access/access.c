#include "access/access.h"

#include "codec/identifier.h"

#include <string.h>

bool access_check_role(Caller caller, Allow allow, Error *error) {
  static const Role least[] = {[ALLOW_OWNER] = ROLE_MEMBER,
                               [ALLOW_SHARED] = ROLE_MEMBER,
                               [ALLOW_GUESTS] = ROLE_GUEST,
                               [ALLOW_ANYONE] = ROLE_NONE,
                               [ALLOW_ADMINS] = ROLE_ADMIN};
  if (caller.role >= least[allow]) {
    return true;
  }
  if (caller.role == ROLE_NONE) {
    return FAIL(error, ERROR_UNAUTHORIZED, "",
                "send \"Authorization: Bearer TOKEN\", or call auth.login first; "
                "`hebbd token` prints the owner's token");
  }
  return FAIL(error, ERROR_FORBIDDEN, "", "%s",
              caller.role == ROLE_GUEST
                  ? "a guest's link can only show the one thing that was shared; sign in to do more"
                  : "only an admin may do this");
}

static bool controls(Caller caller, const Thing *thing) {
  return caller.role == ROLE_ADMIN || (caller.role == ROLE_MEMBER && caller.user == thing->owner);
}

static bool is_shared_with(const Directory *directory, Caller caller, const Thing *thing) {
  if (caller.role == ROLE_GUEST) {
    const Share *link = directory_link(directory, caller.link);
    return link && things_compare(&link->thing, thing) == 0;
  }
  for (const Share *share = directory_shares(directory, thing); share; share = share->next) {
    if (!share_is_link(share) && (share->member == NOBODY || share->member == caller.user)) {
      return true;
    }
  }
  return false;
}

bool access_can_see(Access *access, Caller caller, const Thing *thing) {
  if (controls(caller, thing) || caller.role == ROLE_NONE) {
    return caller.role != ROLE_NONE;
  }
  Thing group = {THING_GROUP, thing->owner, thing->group};
  uv_mutex_lock(&access->lock);
  bool shared = is_shared_with(&access->directory, caller, thing) ||
                (thing->group && is_shared_with(&access->directory, caller, &group));
  uv_mutex_unlock(&access->lock);
  return shared;
}

bool no_such_thing(ThingKind kind, const char *given, Error *error) {
  return FAIL(error, ERROR_NOT_FOUND, thing_words[kind], "there is no %s \"%.300s\"",
              thing_words[kind], given);
}

bool access_check(Access *access, Caller caller, Allow allow, const Thing *thing, Error *error) {
  if (controls(caller, thing)) {
    return true;
  }
  if (!access_can_see(access, caller, thing)) {
    return no_such_thing(thing->kind, thing->name ? thing->name : hex_of((uint64_t)thing->id).text,
                         error);
  }
  return allow == ALLOW_SHARED || allow == ALLOW_GUESTS ||
         FAIL(error, ERROR_FORBIDDEN, thing_words[thing->kind],
              "this %s is shared with you to see, and only its owner may change it%s",
              thing_words[thing->kind], thing->kind == THING_SESSION ? "; fork it" : "");
}

int64_t access_user_named(Access *access, const char *name) {
  uv_mutex_lock(&access->lock);
  const User *user = directory_user_named(&access->directory, name);
  int64_t id = user ? user->id : NOBODY;
  uv_mutex_unlock(&access->lock);
  return id;
}

UserName access_user_name(Access *access, int64_t user) {
  UserName name;
  uv_mutex_lock(&access->lock);
  const User *found = directory_user(&access->directory, user);
  const char *text = found ? found->name : "";
  *(char *)mempcpy(name.text, text, strnlen(text, sizeof name.text - 1)) = 0;
  uv_mutex_unlock(&access->lock);
  return name;
}
