#include "cli/rule_file.h"

#include "maps/text.h"
#include "sessions/rule_check.h"

#include <stdlib.h>
#include <string.h>

enum { RULE_FILE_MAX = 1 << 20 }; // the compiler's own limit is lower, and names itself

cJSON *rule_file_read(const char *path, Error *error) {
  size_t length = 0;
  char *source = file_read_whole(path, RULE_FILE_MAX, &length, error);
  if (!source) {
    return NULL;
  }
  bool is_text = strlen(source) == length;
  cJSON *rule = is_text ? rule_json(source, NULL) : NULL;
  free(source);
  if (!is_text) {
    error_set(error, ERROR_INVALID, "controller", "%s is not a text file", path);
  } else if (!rule) {
    (void)FAIL_NO_MEMORY(error);
  }
  return rule;
}
