// Stored maps and rules. Each is a document: JSON that is kept once, by its digest, for as long as
// a name or a session refers to it. A name is a Thing of the kind THING_MAP or THING_RULE.
#pragma once

#include "store/share_rows.h"

enum { STORE_NAMES_MAX = 1000 }; // for each owner, of each kind

#define RULE_WORLD "rule" // stands in for the world of a rule, which may run in any

typedef struct {
  const char *digest, *world, *json;
} Document;

bool store_put_document(Store *store, int64_t payer, Document document, Error *error);
// Names a document that was put. Fails with ERROR_CONFLICT if the name is taken.
bool store_add_name(Store *store, const Thing *name, const char *digest, Error *error);
bool store_remove_name(Store *store, const Thing *name, bool *existed, Error *error);

// What a name stands for. It is zeros if there is no such name.
typedef struct {
  char digest[64], world[32];
  char *json; // if that was asked for; the caller frees it
} NameEntry;

bool store_find_name(Store *store, const Thing *name, bool with_json, NameEntry *entry,
                     Error *error);
// Gives the JSON for the caller to free, or NULL if there is no such document.
bool store_find_document(Store *store, const char *digest, char **json, Error *error);

typedef struct {
  void (*visit)(void *context, const Thing *name, const char *world);
  void *context;
} NameVisitor;

// By owner and name; everyone's, for NOBODY. The visitor must not use the store.
bool store_list_names(Store *store, ThingKind kind, int64_t owner, NameVisitor visitor,
                      Error *error);
// The same of a member's own, and those shared with them.
bool store_list_visible_names(Store *store, ThingKind kind, int64_t member, NameVisitor visitor,
                              Error *error);
