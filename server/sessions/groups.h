// Groups: sessions that are stepped together. A group's members are the sessions with the ids that
// follow its own. Every group is in memory, whether or not its members are. For the loop thread.
#pragma once

#include "sessions/session.h"
#include "store/group_rows.h"

enum { GROUPS_MAX = 10000, GROUP_MEMBERS_MAX = 4096 };

// The reply to a group's last call, shared by the group and a write to the disk.
typedef struct {
  Budget *budget;
  size_t holders, length;
  char text[];
} GroupReply;

typedef struct Group {
  Sessions *all;
  Account *account; // its owner's
  GroupRow row;
  bool temporary;
  bool listed;       // made, and not yet deleted
  size_t holders;    // the list of groups, calls and writes
  size_t deletions;  // under way
  GroupReply *reply; // NULL if there is none, or it is only on disk
  uint64_t used_at;  // in the loop's milliseconds

  // While it is moving, its members are between two steps or being deleted, so none is saved.
  bool moving;
  bool unsaved, writing, save_due;

  struct Group *prev, *next; // among its account's
} Group;

typedef struct {
  Group *items[GROUPS_MAX]; // in the order of their ids
  size_t count;
} Groups;

bool groups_start(Sessions *all, Store *store, Error *error);
void groups_clear(Sessions *all);
// Forgets the temporary groups whose members have all gone, and the replies of idle stored ones.
void groups_keep_up(Sessions *all);

// How many groups have an id below this one.
size_t groups_rank(const Groups *groups, int64_t id);
// NULL unless there is a listed one.
Group *groups_find(Sessions *all, int64_t id);
// The listed group that a session belongs to, or NULL.
Group *group_of_member(const Sessions *all, int64_t session);

static inline int64_t group_member_id(const Group *group, size_t index) {
  return group->row.id + 1 + (int64_t)index;
}

// Takes ids for a group and its members, and copies the row's name. The caller holds the group,
// which is not listed yet.
Group *groups_add(Sessions *all, const GroupRow *row, bool temporary, Error *error);
// Unless it has been removed already.
void groups_remove(Group *group);
void groups_hand_over(Account *account, Account *new_owner);
Group *group_hold(Group *group);
void group_release(Group *group);

// Safe on any thread. NULL when out of memory.
GroupReply *group_reply_copy(Budget *budget, const char *text, size_t length);
void group_reply_release(GroupReply *reply); // NULL is fine

// Writes the group and its unsaved members in one transaction, now or as soon as it can.
void group_save(Group *group);
