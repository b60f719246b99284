#include "rule/names.h"

#include "base/random.h"
#include "rule/rule.h"

#include <string.h>

// The table is a trie of the names' hashes, two bits to a level, so it never has to grow.
static uint64_t hash_of(const char *name) {
  return seed_derive(0, name);
}

void *names_find(const Names *names, const char *name) {
  for (uint64_t hash = hash_of(name); names; names = names->children[hash & 3], hash >>= 2) {
    if (strcmp(names->name, name) == 0) {
      return names->item;
    }
  }
  return NULL;
}

void **names_slot(Pool *pool, Names **names, const char *name) {
  for (uint64_t hash = hash_of(name); *names; names = &(*names)->children[hash & 3], hash >>= 2) {
    if (strcmp((*names)->name, name) == 0) {
      return &(*names)->item;
    }
  }
  *names = NEW(pool, Names);
  (*names)->name = name;
  return &(*names)->item;
}

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

// Levenshtein's distance, over as much of each as a name can be.
static size_t edits_between(const char *a, const char *b) {
  size_t length = strnlen(b, RULE_NAME_MAX);
  size_t row[RULE_NAME_MAX + 1];
  for (size_t j = 0; j <= length; j++) {
    row[j] = j;
  }
  for (size_t i = 0; i < RULE_NAME_MAX && a[i]; i++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t replaced = diagonal + (a[i] != b[j - 1]);
      diagonal = row[j];
      row[j] = least(replaced, 1 + least(row[j], row[j - 1]));
    }
  }
  return row[length];
}

void spelling_offer(Spelling *spelling, const char *name) {
  size_t distance = edits_between(spelling->typed, name);
  bool is_near = distance > 0 && distance <= least(2, (strlen(spelling->typed) - 1) / 2);
  if (is_near && (!spelling->nearest || distance < spelling->distance)) {
    spelling->nearest = name;
    spelling->distance = distance;
  }
}

void spelling_offer_all(Spelling *spelling, const Names *names) {
  if (!names) {
    return;
  }
  spelling_offer(spelling, names->name);
  for (size_t i = 0; i < 4; i++) {
    spelling_offer_all(spelling, names->children[i]);
  }
}

const char *spelling_advice(Pool *pool, const Spelling *spelling, const char *otherwise) {
  return spelling->nearest ? pool_print(pool, "did you mean %s?", spelling->nearest) : otherwise;
}
