// A class list. Every name that is taken from one must be fit to be a user's.
#include "access/class_list.h"

#include "exercise.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  char *text = strndup((const char *)bytes, size);
  ClassList list = {0};
  Error error;
  ClassChoice choice = {.has_header_line = size % 3 == 0,
                        .header_line = size % 2,
                        .name_title = size % 8 ? NULL : "id"};
  bool read = class_list_read(&list, text, &choice, &error);
  for (size_t i = 0; read && i < list.count; i++) {
    assert(list.entries[i].kind != ENTRY_USER || user_name_check(list.entries[i].text, &error));
  }
  class_list_clear(&list);
  free(text);
  return 0;
}
