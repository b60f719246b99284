#include "access/directory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static int order_of(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

// Users and shares both begin with one.
static int compare_ids(const void *a, const void *b) {
  return order_of(*(const int64_t *)a, *(const int64_t *)b);
}

static int compare_names(const void *a, const void *b) {
  return strcasecmp(((const User *)a)->name, ((const User *)b)->name);
}

// How long this takes tells of a digest, which tells nothing of its token.
static int compare_keys(const void *a, const void *b) {
  return memcmp(a, b, sizeof(Digest));
}

int things_compare(const Thing *a, const Thing *b) {
  int order = a->owner != b->owner ? order_of(a->owner, b->owner) : order_of(a->kind, b->kind);
  if (order != 0) {
    return order;
  }
  return kind_is_named(a->kind) ? strcmp(a->name, b->name) : order_of(a->id, b->id);
}

static int compare_things(const void *a, const void *b) {
  return things_compare(&((const Share *)a)->thing, &((const Share *)b)->thing);
}

static void *find(const void *key, void *const *tree, comparison_fn_t compare) {
  void *const *node = (void *const *)tfind(key, tree, compare);
  return node ? *node : NULL;
}

static bool add_key(Directory *directory, const Key *key) {
  return key->caller.role == ROLE_NONE || tsearch(key, &directory->keys, compare_keys);
}

static void drop_user(Directory *directory, User *user) {
  tdelete(&user->key, &directory->keys, compare_keys);
  tdelete(user, &directory->users_by_name, compare_names);
  tdelete(user, &directory->users_by_id, compare_ids);
  directory->user_count--;
  free(user);
}

static bool add_user(Directory *directory, User *user) {
  directory->user_count++;
  bool added = tsearch(user, &directory->users_by_id, compare_ids) &&
               tsearch(user, &directory->users_by_name, compare_names) &&
               add_key(directory, &user->key);
  if (!added) {
    drop_user(directory, user);
  }
  return added;
}

// The tree of shared things holds the first share of each, and so is the head of their list.
static void drop_share(Directory *directory, Share *share) {
  Share **first = (Share **)tfind(share, &directory->shared_things, compare_things);
  if ((*first)->next) {
    DL_DELETE(*first, share);
  } else {
    tdelete(share, &directory->shared_things, compare_things);
  }
  tdelete(&share->key, &directory->keys, compare_keys);
  tdelete(share, &directory->shares_by_id, compare_ids);
  free(share);
}

static bool add_share(Directory *directory, Share *share) {
  Share **first = (Share **)tsearch(share, &directory->shared_things, compare_things);
  if (!first) {
    free(share);
    return false;
  }
  Share *list = *first == share ? NULL : *first;
  DL_APPEND(list, share);
  bool added =
      tsearch(share, &directory->shares_by_id, compare_ids) && add_key(directory, &share->key);
  if (!added) {
    drop_share(directory, share);
  }
  return added;
}

static bool drop_outdated(Directory *directory, const Rows *changed) {
  bool dropped = false;
  for (const User *user = changed->users; user; user = user->next) {
    User *old = find(user, &directory->users_by_id, compare_ids);
    if (old) {
      drop_user(directory, old);
      dropped = true;
    }
  }
  for (const Share *share = changed->shares; share; share = share->next) {
    Share *old = find(share, &directory->shares_by_id, compare_ids);
    if (old) {
      drop_share(directory, old);
      dropped = true;
    }
  }
  return dropped;
}

bool directory_apply(Directory *directory, Rows *changed, bool *withdrew, Error *error) {
  *withdrew = drop_outdated(directory, changed); // first, since a name may pass to another
  bool added = true;
  for (User *user = NULL; (user = changed->users);) {
    changed->users = user->next;
    if (user->name) {
      added &= add_user(directory, user);
    } else {
      free(user);
    }
  }
  for (Share *share = NULL; (share = changed->shares);) {
    changed->shares = share->next;
    if (share->thing.owner != NOBODY) {
      added &= add_share(directory, share);
    } else {
      free(share);
    }
  }
  return added || FAIL_NO_MEMORY(error);
}

static void keep(void *item) {
  (void)item;
}

void directory_clear(Directory *directory) {
  tdestroy(directory->keys, keep);
  tdestroy(directory->users_by_name, keep);
  tdestroy(directory->shared_things, keep);
  tdestroy(directory->users_by_id, free);
  tdestroy(directory->shares_by_id, free);
}

Caller directory_identify(const Directory *directory, const Digest *digest) {
  const Key *key = find(digest, &directory->keys, compare_keys);
  return key ? key->caller : (Caller){ROLE_NONE};
}

const User *directory_user(const Directory *directory, int64_t id) {
  return find(&id, &directory->users_by_id, compare_ids);
}

const User *directory_user_named(const Directory *directory, const char *name) {
  return find(&(User){.name = name}, &directory->users_by_name, compare_names);
}

const Share *directory_link(const Directory *directory, int64_t link) {
  return find(&link, &directory->shares_by_id, compare_ids);
}

const Share *directory_shares(const Directory *directory, const Thing *thing) {
  return find(&(Share){.thing = *thing}, &directory->shared_things, compare_things);
}

// twalk passes no context, and twalk_r is missing from the glibc that clusters still have.
static _Thread_local const User **list_end;

static void list_user(const void *node, VISIT visit, int depth) {
  (void)depth;
  if (visit == postorder || visit == leaf) { // which is to say, in order
    *list_end++ = *(const User *const *)node;
  }
}

const User **directory_list_users(const Directory *directory) {
  const User **users = (const User **)calloc(directory->user_count + 1, sizeof(User *));
  list_end = users;
  if (users) {
    twalk(directory->users_by_name, list_user);
  }
  return users;
}
