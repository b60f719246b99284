// A class list. Every name that is taken from one must be fit to be a user's.
#include "access/class_list.h"

#include "exercise.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  char *text = strndup((const char *)bytes, size);
  ClassList list = {0};
  Error error;
  class_list_read(&list, text, size % 8 ? NULL : "id", &error);
  for (size_t i = 0; i < list.count; i++) {
    assert(user_name_check(list.names[i], &error));
  }
  class_list_clear(&list);
  free(text);
  return 0;
}
