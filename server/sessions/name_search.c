#include "sessions/name_search.h"

#include <stdio.h>

static void offer(void *context, const Thing *thing, const char *world) {
  (void)world;
  NameSearch *search = context;
  suggestion_offer(&search->suggestion, thing->name);
  if (search->suggestion.nearest == thing->name) {
    snprintf(search->nearest, sizeof search->nearest, "%s", thing->name);
    search->suggestion.nearest = search->nearest;
  }
}

bool name_search_stored(NameSearch *search, Store *store, ThingKind kind, int64_t owner,
                        Error *error) {
  return store_list_names(store, kind, owner, (NameVisitor){offer, search}, error);
}
