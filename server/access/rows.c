#include "access/rows.h"

#include "json/reader.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

const char *const role_words[] = {NULL, "guest", "member", "admin"};

typedef struct {
  Rows *rows;
  const Digest *owner;
  const Amounts *quotas;
} Reading;

// `size` bytes, followed by a copy of the text if there is one, to which `*text` is then pointed.
static void *allocate_with_text(size_t size, const char **text) {
  size_t text_size = *text ? strlen(*text) + 1 : 0;
  char *bytes = malloc(size + text_size);
  if (bytes && *text) {
    *text = memcpy(bytes + size, *text, text_size);
  }
  return bytes;
}

static Key key_of(const Digest *digest, Caller caller) {
  return digest ? (Key){*digest, caller} : (Key){0};
}

static bool read_quotas(User *user, const char *json, const Amounts *usual, Error *error) {
  cJSON *own = json_parse(json, strlen(json), &(JsonFault){0});
  if (!own) {
    return FAIL_NO_MEMORY(error);
  }
  for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
    const cJSON *value = json_member(own, quota_words[quota]);
    int64_t default_value = user->role == ROLE_ADMIN ? QUOTA_NONE : usual->of[quota];
    user->quotas.of[quota] = value ? (int64_t)value->valuedouble : default_value;
  }
  cJSON_Delete(own);
  return true;
}

static bool add_user(void *context, const UserRow *row, Error *error) {
  const Reading *reading = context;
  const char *name = row->name;
  User *user = allocate_with_text(sizeof *user, &name);
  if (!user) {
    return FAIL_NO_MEMORY(error);
  }
  Role role = row->admin ? ROLE_ADMIN : ROLE_MEMBER;
  const Digest *digest = row->id == OWNER ? reading->owner : row->digest;
  *user = (User){row->id, name, role, key_of(digest, (Caller){role, row->id})};
  LL_PREPEND(reading->rows->users, user);
  return !name || read_quotas(user, row->quotas, reading->quotas, error);
}

static bool add_share(void *context, const ShareRow *row, Error *error) {
  Rows *rows = context;
  Thing thing = row->thing;
  Share *share = allocate_with_text(sizeof *share, &thing.name);
  if (!share) {
    return FAIL_NO_MEMORY(error);
  }
  *share = (Share){row->id,     thing,
                   row->member, key_of(row->digest, (Caller){ROLE_GUEST, thing.owner, row->id}),
                   row->maker,  row->created};
  DL_APPEND(rows->shares, share);
  return true;
}

bool rows_read_changed(Rows *rows, Store *store, const Digest *owner, const Amounts *quotas,
                       Error *error) {
  return store_take_changed_users(store, add_user, &(Reading){rows, owner, quotas}, error) &&
         store_take_changed_shares(store, add_share, rows, error);
}

void rows_clear(Rows *rows) {
  for (User *user = NULL; (user = rows->users); free(user)) {
    rows->users = user->next;
  }
  for (Share *share = NULL; (share = rows->shares); free(share)) {
    rows->shares = share->next;
  }
}
