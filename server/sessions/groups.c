#include "sessions/groups.h"

#include "codec/identifier.h"
#include "sessions/internal.h"

#include <assert.h>
#include <utlist.h>

size_t groups_rank(const Groups *groups, int64_t id) {
  size_t low = 0;
  size_t high = groups->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (groups->items[middle]->row.id < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Group *groups_find(Sessions *all, int64_t id) {
  size_t rank = groups_rank(&all->groups, id);
  Group *group = rank < all->groups.count ? all->groups.items[rank] : NULL;
  return group && group->row.id == id && group->listed ? group : NULL;
}

Group *group_of_member(const Sessions *all, int64_t session) {
  const Groups *groups = &all->groups;
  size_t rank = groups_rank(groups, session);
  Group *group = rank > 0 ? groups->items[rank - 1] : NULL;
  return group && group->listed && session < group_member_id(group, group->row.count) ? group
                                                                                      : NULL;
}

// Takes over the row's name. Its id is the highest yet, and so are its members'.
static Group *append(Sessions *all, const GroupRow *row, Error *error) {
  Groups *groups = &all->groups;
  Account *account = accounts_get(&all->accounts, row->owner, error);
  Group *group = account && groups->count < GROUPS_MAX ? malloc(sizeof *group) : NULL;
  if (!group) {
    free(row->name);
    error_set(error, ERROR_LIMIT, "", "the daemon holds at most %d groups; delete some",
              GROUPS_MAX);
    return NULL;
  }
  *group = (Group){all, account, *row, .holders = 1};
  account->used.of[QUOTA_GROUPS]++;
  DL_PREPEND(account->groups, group);
  assert(groups->count == 0 || groups->items[groups->count - 1]->row.id < row->id);
  groups->items[groups->count++] = group;
  int64_t last_member = group_member_id(group, row->count - 1);
  all->last_id = last_member > all->last_id ? last_member : all->last_id;
  return group;
}

static bool take_stored(void *all, const GroupRow *row, Error *error) {
  Group *group = append(all, row, error);
  if (group) {
    group->listed = true;
  }
  return group != NULL;
}

bool groups_start(Sessions *all, Store *store, Error *error) {
  return store_read_groups(store, take_stored, all, error);
}

Group *groups_add(Sessions *all, const GroupRow *row, bool temporary, Error *error) {
  GroupRow own = *row;
  own.id = identifier_next(&all->last_id);
  if (row->name && !(own.name = strdup(row->name))) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  Group *group = append(all, &own, error);
  if (group) {
    group->temporary = temporary;
    group_hold(group);
  }
  return group;
}

void groups_remove(Group *group) {
  Groups *groups = &group->all->groups;
  size_t rank = groups_rank(groups, group->row.id);
  if (rank < groups->count && groups->items[rank] == group) {
    Group **place = &groups->items[rank];
    memmove(place, place + 1, (--groups->count - rank) * sizeof(Group *));
    group->listed = false;
    group->account->used.of[QUOTA_GROUPS]--;
    DL_DELETE(group->account->groups, group);
    Sessions *all = group->all;
    if (all->deleted && !all->stopping) {
      all->deleted(all->deleted_context, &(Thing){THING_GROUP, group->row.owner, group->row.id});
    }
    group_release(group);
  }
}

void groups_hand_over(Account *account, Account *new_owner) {
  Group *older = new_owner->groups;
  for (Group *group = NULL; (group = account->groups);) {
    DL_DELETE(account->groups, group);
    group->account = new_owner;
    group->row.owner = new_owner->user;
    while (older && older->row.id > group->row.id) {
      older = older->next;
    }
    DL_PREPEND_ELEM(new_owner->groups, older, group);
  }
}

Group *group_hold(Group *group) {
  assert(on_loop_thread());
  group->holders++;
  return group;
}

void group_release(Group *group) {
  assert(on_loop_thread() && group->holders > 0);
  if (--group->holders == 0) {
    group_reply_release(group->reply);
    free(group->row.name);
    free(group);
  }
}

void groups_clear(Sessions *all) {
  while (all->groups.count > 0) {
    groups_remove(all->groups.items[all->groups.count - 1]);
  }
}

static bool has_members(const Group *group) {
  for (size_t i = 0; i < group->row.count; i++) {
    if (sessions_find(group->all, group_member_id(group, i))) {
      return true;
    }
  }
  return false;
}

void groups_keep_up(Sessions *all) {
  for (size_t i = all->groups.count; i-- > 0;) {
    Group *group = all->groups.items[i];
    if (group->holders > 1) {
      continue;
    }
    if (group->temporary) {
      if (!has_members(group)) {
        groups_remove(group);
      }
    } else if (!group->unsaved &&
               (budget_is_tight(&group->account->models.budget) ||
                uv_now(all->loop) - group->used_at >= all->limits.idle_milliseconds)) {
      group_reply_release(group->reply);
      group->reply = NULL;
    }
  }
}

GroupReply *group_reply_copy(Budget *budget, const char *text, size_t length) {
  GroupReply *reply = malloc(sizeof *reply + length + 1);
  if (reply) {
    *reply = (GroupReply){budget, 1, length};
    memcpy(reply->text, text, length);
    reply->text[length] = '\0';
    budget_charge(budget, length);
  }
  return reply;
}

void group_reply_release(GroupReply *reply) {
  if (reply && --reply->holders == 0) {
    budget_refund(reply->budget, reply->length);
    free(reply);
  }
}
