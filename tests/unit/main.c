#include "suite.h"

#include <stdlib.h>

static TCase *tests;

void suite_add(const TTest *test, int repeats) {
  if (!tests) {
    tests = tcase_create("all");
    tcase_set_timeout(tests, 120); // only to end a hang: sanitizers are slow
  }
  tcase_add_loop_test(tests, test, 0, repeats);
}

int main(int argc, char **argv) {
  (void)argc;
  Suite *suite = suite_create(argv[0]);
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
