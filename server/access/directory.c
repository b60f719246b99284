#include "access/directory.h"

#include "json/reader.h"

#include <stdlib.h>
#include <string.h>

const char *const role_words[] = {NULL, "guest", "member", "admin"};

typedef struct Key {
  Digest digest;
  Caller caller;
} Key;

typedef struct {
  Directory *directory;
  const Digest *owner;
  const Amounts *quotas;
} Reading;

// Arrays double when their count reaches a power of two. NULL leaves the old one in place.
static void *with_room(void *items, size_t count, size_t size) {
  return count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);
}

static bool add_key(Directory *directory, const Digest *digest, Caller caller, Error *error) {
  Key *keys = with_room(directory->keys, directory->key_count, sizeof *keys);
  if (keys) {
    directory->keys = keys;
    keys[directory->key_count++] = (Key){*digest, caller};
  }
  return keys || FAIL_NO_MEMORY(error);
}

static bool add_user(void *context, const UserRow *row, Error *error) {
  const Reading *reading = context;
  Directory *directory = reading->directory;
  User *users = with_room(directory->users, directory->user_count, sizeof *users);
  if (!users) {
    return FAIL_NO_MEMORY(error);
  }
  directory->users = users;
  const Digest *digest = row->id == OWNER ? reading->owner : row->digest;
  User *user = &users[directory->user_count++];
  *user = (User){row->id, strdup(row->name), row->admin ? ROLE_ADMIN : ROLE_MEMBER, !digest};

  JsonFault fault;
  cJSON *own = json_parse(row->quotas, strlen(row->quotas), &fault);
  for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
    const cJSON *value = json_member(own, quota_words[quota]);
    int64_t usual = row->admin ? QUOTA_NONE : reading->quotas->of[quota];
    user->quotas.of[quota] = value ? (int64_t)value->valuedouble : usual;
  }
  bool read = (own && user->name) || FAIL_NO_MEMORY(error);
  cJSON_Delete(own);
  return read && (!digest || add_key(directory, digest, (Caller){user->role, user->id}, error));
}

static bool add_share(void *context, const ShareRow *row, Error *error) {
  Directory *directory = context;
  Share *shares = with_room(directory->shares, directory->share_count, sizeof *shares);
  if (!shares) {
    return FAIL_NO_MEMORY(error);
  }
  directory->shares = shares;
  Share share = {row->thing, row->member, row->digest ? row->id : 0};
  if (row->thing.name && !(share.thing.name = strdup(row->thing.name))) {
    return FAIL_NO_MEMORY(error);
  }
  shares[directory->share_count++] = share;
  return !row->digest ||
         add_key(directory, row->digest, (Caller){ROLE_GUEST, row->thing.owner, row->id}, error);
}

static int order_of(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static int compare_things(const Thing *a, const Thing *b) {
  int order = a->owner != b->owner ? order_of(a->owner, b->owner) : order_of(a->kind, b->kind);
  if (order != 0) {
    return order;
  }
  return a->kind == THING_MAP ? strcmp(a->name, b->name) : order_of(a->id, b->id);
}

static int compare_shares(const void *first, const void *second) {
  const Share *a = first;
  const Share *b = second;
  int order = compare_things(&a->thing, &b->thing);
  return order ? order : order_of(a->member + a->link, b->member + b->link);
}

// How long this takes tells of a digest, which tells nothing of its token.
static int compare_keys(const void *a, const void *b) {
  return memcmp(a, b, sizeof(Digest));
}

Directory *directory_read(Store *store, const Digest *owner, const Amounts *quotas, Error *error) {
  Directory *directory = calloc(1, sizeof *directory);
  if (!(directory || FAIL_NO_MEMORY(error)) ||
      !store_each_user(store, add_user, &(Reading){directory, owner, quotas}, error) ||
      !store_each_share(store, add_share, directory, error) ||
      !(directory->keys || FAIL(error, ERROR_STORAGE, "", "the store has lost its owner"))) {
    directory_free(directory);
    return NULL;
  }
  qsort(directory->keys, directory->key_count, sizeof(Key), compare_keys);
  if (directory->shares) {
    qsort(directory->shares, directory->share_count, sizeof(Share), compare_shares);
  }
  return directory;
}

void directory_free(Directory *directory) {
  if (!directory) {
    return;
  }
  for (size_t i = 0; i < directory->user_count; i++) {
    free(directory->users[i].name);
  }
  for (size_t i = 0; i < directory->share_count; i++) {
    free((char *)directory->shares[i].thing.name);
  }
  free(directory->users);
  free(directory->shares);
  free(directory->keys);
  free(directory);
}

Caller directory_identify(const Directory *directory, const Digest *digest) {
  const Key *key =
      bsearch(digest, directory->keys, directory->key_count, sizeof *key, compare_keys);
  return key ? key->caller : (Caller){ROLE_NONE};
}

static int compare_user_id(const void *id, const void *user) {
  return order_of(*(const int64_t *)id, ((const User *)user)->id);
}

const User *directory_user(const Directory *directory, int64_t id) {
  return bsearch(&id, directory->users, directory->user_count, sizeof(User), compare_user_id);
}

const User *directory_user_named(const Directory *directory, const char *name) {
  for (size_t i = 0; i < directory->user_count; i++) {
    if (strcasecmp(directory->users[i].name, name) == 0) {
      return &directory->users[i];
    }
  }
  return NULL;
}

const Share *directory_link(const Directory *directory, int64_t link) {
  for (size_t i = 0; i < directory->share_count; i++) {
    if (directory->shares[i].link == link) {
      return &directory->shares[i];
    }
  }
  return NULL;
}

Shares directory_shares(const Directory *directory, const Thing *thing) {
  const Share *shares = directory->shares;
  size_t first = 0;
  size_t end = directory->share_count;
  while (first < end) {
    size_t middle = first + (end - first) / 2;
    if (compare_things(&shares[middle].thing, thing) < 0) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  while (end < directory->share_count && compare_things(&shares[end].thing, thing) == 0) {
    end++;
  }
  return first < end ? (Shares){shares + first, shares + end} : (Shares){0};
}
