#include "rule/rule.h"

// The build embeds each file of library/ under its name.
#define LIBRARY(X)                                                                                 \
  X(three_factor)                                                                                  \
  X(hebb) X(raahn) X(oja) X(bcm) X(abcd) X(recurrent) X(stdp) X(recovery) X(braitenberg)

#define DECLARE(name) extern const char rule_library_##name[];
LIBRARY(DECLARE)

#define ROW(name) {"library." #name, rule_library_##name},
static const LibraryRule library[] = {LIBRARY(ROW)};

const LibraryRule *rule_library_at(size_t index) {
  return index < sizeof library / sizeof *library ? &library[index] : NULL;
}
