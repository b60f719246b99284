// Looking things up by name.
#pragma once

#include "rule/pool.h"

// A table from names to pointers. NULL is an empty one.
typedef struct Names {
  struct Names *children[4];
  const char *name;
  void *item;
} Names;

// NULL if there is no such name.
void *names_find(const Names *names, const char *name);
// Where the name's item is kept, which is NULL for a new name.
void **names_slot(Pool *pool, Names **names, const char *name);

// Finds the name that a mistyped one is nearest to.
typedef struct {
  const char *typed, *nearest;
  size_t distance;
} Spelling;

void spelling_offer(Spelling *spelling, const char *name);
void spelling_offer_all(Spelling *spelling, const Names *names);
// "did you mean NAME?", or `otherwise` if no name was near.
const char *spelling_advice(Pool *pool, const Spelling *spelling, const char *otherwise);
