// Finds the known name nearest to a mistyped one: start with {.typed = ...}, offer each known name,
// and append suggestion_text to the message.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
  const char *typed;
  const char *nearest; // NULL until a name is offered
  size_t distance;
  char text[128];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
// `; did you mean "name"?`, or "" if no name was offered.
const char *suggestion_text(Suggestion *suggestion);

// Whether the typed name was among those offered.
static inline bool suggestion_is_exact(const Suggestion *suggestion) {
  return suggestion->nearest && strcmp(suggestion->nearest, suggestion->typed) == 0;
}
