// Scenes whose hashes are pinned. Stored history is replayed, so once a scene is released its hash
// never changes: add another.
#pragma once

#include "base/world.h"

typedef struct {
  const char *name;
  uint64_t hash; // of the state at the end
  const char *controller;
  const void *map;
  uint64_t seed;
  int64_t ticks; // in all; an episode that ends sooner is followed by the next
  // A parameter that has a former value starts from that.
  ParamDefault params[8];
  // A scheduled change, if it has a name.
  int64_t change_tick;
  ParamDefault change;
} Scene;

// `scenes` ends with a row of zeros. A controller that takes actions is given random ones.
void golden_add(const World *world, const Scene *scenes);

// Returns how many rules have lost their hash.
size_t golden_check_rules(void);

// Each world's file ends with one of these.
#define GOLDEN(world, scenes)                                                                      \
  __attribute__((constructor)) static void add_scenes(void) {                                      \
    golden_add(&(world), scenes);                                                                  \
  }
