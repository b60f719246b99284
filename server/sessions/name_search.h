// Finds the stored name that a mistyped one was meant to be.
#pragma once

#include "store/document_rows.h"
#include "json/suggestion.h"

// Start with {.suggestion.typed = name}, and offer the built-in names to the suggestion first.
typedef struct {
  Suggestion suggestion;
  char nearest[404]; // a stored name is gone once it has been visited
} NameSearch;

// Offers each of the owner's names of one kind. It may wait for the disk.
bool name_search_stored(NameSearch *search, Store *store, ThingKind kind, int64_t owner,
                        Error *error);
