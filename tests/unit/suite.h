// TEST(name) { ... } defines a Check test and adds it to the program's suite.
#pragma once

#include <check.h>

void suite_add(const TTest *test, int repeats);

// Runs the body `repeats` times, with the round in `_i`: the seed of a property test.
#define TEST_EACH(name, repeats)                                                                   \
  static const TTest *name;                                                                        \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    suite_add(name, repeats);                                                                      \
  }                                                                                                \
  START_TEST(name)

#define TEST(name) TEST_EACH(name, 1)
