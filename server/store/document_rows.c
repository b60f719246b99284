#include "store/document_rows.h"

#include "store/database.h"

#define NAME_ARGUMENTS(thing)                                                                      \
  INTEGER((thing)->owner), TEXT(thing_words[(thing)->kind]), TEXT((thing)->name)
#define OF_NAME " WHERE owner = ? AND kind = ? AND name = ?"
#define FROM_NAMES " FROM names JOIN documents ON document = digest"

// It looks first, since INSERT OR IGNORE would copy the whole text before finding it there.
bool store_put_document(Store *store, int64_t payer, Document document, Error *error) {
  int64_t found = 0;
  if (!database_query(&store->writer, "SELECT 1 FROM documents WHERE digest = ?",
                      ARGUMENTS(TEXT(document.digest)), read_integers, &found, error)) {
    return false;
  }
  return found || database_run(&store->writer, "INSERT INTO documents VALUES (?, ?, ?, ?)",
                               ARGUMENTS(TEXT(document.digest), INTEGER(payer),
                                         TEXT(document.world), TEXT(document.json)),
                               error);
}

bool store_add_name(Store *store, const Thing *name, const char *digest, Error *error) {
  const char *kind = thing_words[name->kind];
  int64_t counts[2] = {0};
  if (!database_query(&store->writer,
                      "SELECT count(*), sum(name = ?3) FROM names WHERE owner = ?1 AND kind = ?2",
                      ARGUMENTS(NAME_ARGUMENTS(name)), read_integers, counts, error)) {
    return false;
  }
  if (counts[1] > 0) {
    return FAIL(error, ERROR_CONFLICT, "name",
                "there is a %s \"%s\" already; pass replace to overwrite it", kind, name->name);
  }
  if (counts[0] >= STORE_NAMES_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "a user may store %d %ss; delete one first",
                STORE_NAMES_MAX, kind);
  }
  return database_run(&store->writer, "INSERT INTO names VALUES (?, ?, ?, ?)",
                      ARGUMENTS(NAME_ARGUMENTS(name), TEXT(digest)), error);
}

bool store_remove_name(Store *store, const Thing *name, bool *existed, Error *error) {
  bool ran = database_run(&store->writer, "DELETE FROM names" OF_NAME,
                          ARGUMENTS(NAME_ARGUMENTS(name)), error);
  *existed = sqlite3_changes(store->writer.connection) > 0;
  return ran;
}

static bool read_entry(sqlite3_stmt *row, void *destination, Error *error) {
  NameEntry *entry = destination;
  column_word(row, 0, entry->digest, sizeof entry->digest);
  column_word(row, 1, entry->world, sizeof entry->world);
  return column_copy(row, 2, &entry->json, error);
}

bool store_find_name(Store *store, const Thing *name, bool with_json, NameEntry *entry,
                     Error *error) {
  *entry = (NameEntry){0};
  return database_query(
      &store->reader, "SELECT digest, world, iif(?, json, NULL)" FROM_NAMES OF_NAME,
      ARGUMENTS(INTEGER(with_json), NAME_ARGUMENTS(name)), read_entry, entry, error);
}

bool store_find_document(Store *store, const char *digest, char **json, Error *error) {
  *json = NULL;
  return database_query(&store->reader, "SELECT json FROM documents WHERE digest = ?",
                        ARGUMENTS(TEXT(digest)), read_text, json, error);
}

typedef struct {
  ThingKind kind;
  NameVisitor visitor;
} Listing;

static bool visit_name(sqlite3_stmt *row, void *destination, Error *error) {
  const Listing *listing = destination;
  Thing thing = {listing->kind, sqlite3_column_int64(row, 0),
                 .name = (const char *)sqlite3_column_text(row, 1)};
  const char *world = (const char *)sqlite3_column_text(row, 2);
  if (!thing.name || !world) {
    return FAIL_NO_MEMORY(error);
  }
  listing->visitor.visit(listing->visitor.context, &thing, world);
  return true;
}

#define SELECT_NAMES "SELECT owner, name, world" FROM_NAMES " WHERE kind = ?1"

bool store_list_names(Store *store, ThingKind kind, int64_t owner, NameVisitor visitor,
                      Error *error) {
  return database_query(&store->reader,
                        SELECT_NAMES " AND owner BETWEEN ?2 AND ?3 ORDER BY owner, name",
                        ARGUMENTS(TEXT(thing_words[kind]), INTEGER(owner),
                                  INTEGER(owner == NOBODY ? INT64_MAX : owner)),
                        visit_name, &(Listing){kind, visitor}, error);
}

bool store_list_visible_names(Store *store, ThingKind kind, int64_t member, NameVisitor visitor,
                              Error *error) {
  return database_query(
      &store->reader,
      SELECT_NAMES
      " AND owner = ?2 UNION SELECT shares.owner, name, world FROM shares"
      " CROSS JOIN names ON (names.owner, names.kind, name) = (shares.owner, ?1, thing)"
      " JOIN documents ON document = documents.digest WHERE shares.kind = ?1"
      " AND (member = ?2 OR member ISNULL AND shares.digest ISNULL) ORDER BY 1, 2",
      ARGUMENTS(TEXT(thing_words[kind]), INTEGER(member)), visit_name, &(Listing){kind, visitor},
      error);
}
