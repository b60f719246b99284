#include "claims/claims.h"

#include "codec/fault.h"
#include "json/reader.h"
#include "json/suggestion.h"

#include <string.h>

extern const char claims_json[];

cJSON *claims_read(Error *error) {
  JsonFault fault;
  cJSON *claims = json_parse(claims_json, strlen(claims_json), &fault);
  if (!claims) {
    error_from_fault(error, &fault);
  }
  return claims;
}

const cJSON *claims_find(const cJSON *claims, const char *key, const char *name) {
  const cJSON *claim = claims->child;
  while (claim && !json_has_text(claim, key, name)) {
    claim = claim->next;
  }
  return claim;
}

static bool check_name(const cJSON *claims, const char *name, Error *error) {
  if (claims_find(claims, "paper", name) || claims_find(claims, "in", name)) {
    return true;
  }
  Suggestion suggestion = {.typed = name};
  for (const cJSON *claim = claims->child; claim; claim = claim->next) {
    suggestion_offer(&suggestion, json_text(claim, "paper"));
    suggestion_offer(&suggestion, json_text(claim, json_member(claim, "in") ? "in" : "paper"));
  }
  return FAIL(error, ERROR_NOT_FOUND, "",
              "there are no claims for a paper or experiment called \"%.80s\"%s", name,
              suggestion_text(&suggestion));
}

// Drops each item of `list` whose `own_key` no claim has as its `key`.
static void drop_unclaimed(cJSON *list, const char *own_key, const cJSON *claims, const char *key) {
  for (cJSON *item = list->child, *next = NULL; item; item = next) {
    next = item->next;
    if (!claims_find(claims, key, json_text(item, own_key))) {
      cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
  }
}

bool claims_choose(cJSON *document, const char *const *names, Error *error) {
  cJSON *claims = cJSON_GetObjectItem(document, "claims");
  for (const char *const *name = names; *name; name++) {
    if (!check_name(claims, *name, error)) {
      return false;
    }
  }
  for (cJSON *claim = claims->child, *next = NULL; claim; claim = next) {
    next = claim->next;
    const char *const *name = names;
    while (*name && !json_has_text(claim, "paper", *name) && !json_has_text(claim, "in", *name)) {
      name++;
    }
    if (!*name) {
      cJSON_Delete(cJSON_DetachItemViaPointer(claims, claim));
    }
  }
  drop_unclaimed(cJSON_GetObjectItem(document, "papers"), "paper", claims, "paper");
  drop_unclaimed(cJSON_GetObjectItem(document, "experiments"), "name", claims, "in");
  return true;
}
