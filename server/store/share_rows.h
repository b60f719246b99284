// Who has been let see what.
#pragma once

#include "store/user_rows.h"

enum { SHARES_MAX = 20000 }; // for each owner: members named, and links

typedef enum {
  THING_SESSION,
  THING_GROUP,
  THING_EXPERIMENT,
  THING_MAP,
  THING_RULE,
  THING_KINDS
} ThingKind;

// Each is also the parameter that names one.
extern const char *const thing_words[THING_KINDS];

// Maps and rules go by names, and the others by ids.
static inline bool kind_is_named(ThingKind kind) {
  return kind == THING_MAP || kind == THING_RULE;
}

// Whatever a user can own.
typedef struct {
  ThingKind kind;
  int64_t owner;
  int64_t id;       // 0 if it goes by a name
  const char *name; // NULL if it goes by an id
  int64_t group;    // that a session belongs to, or 0
} Thing;

// With one member, with the holder of a link's token, or else with all.
typedef struct {
  int64_t id;
  Thing thing; // its owner is NOBODY if the share has been removed
  int64_t member;
  const Digest *digest;
  int64_t maker;   // of a link
  int64_t created; // when a link was, in seconds since 1970; 0 if that is not known
} ShareRow;

// The row's pointers last only as long as the visit.
typedef bool ShareVisitor(void *context, const ShareRow *row, Error *error);

// For the thread that writes, as is all else here. Visits those added, changed or removed since the
// last time, oldest first; at first, all.
bool store_take_changed_shares(Store *store, ShareVisitor *visit, void *context, Error *error);
// Adds a link, or a share with all, and fills in the row's id.
bool store_add_share(Store *store, ShareRow *row, Error *error);
// Fails if the owner now has more than SHARES_MAX.
bool store_check_shares(Store *store, int64_t owner, Error *error);

// `members` is a JSON list of ids. To set is to add them, and to remove all others.
typedef enum { MEMBERS_SET, MEMBERS_ADD, MEMBERS_REMOVE } MembersChange;
bool store_change_members(Store *store, const Thing *thing, MembersChange change,
                          const char *members, Error *error);
bool store_unshare_with_all(Store *store, const Thing *thing, Error *error);
// Of every kind.
bool store_remove_shares(Store *store, const Thing *thing, Error *error);
bool store_remove_link(Store *store, const Thing *thing, int64_t link, Error *error);
// Those of the temporary sessions and groups of an earlier run.
bool store_remove_stale_shares(Store *store, Error *error);
