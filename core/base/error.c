#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, ErrorKind kind, const char *field, const char *format, ...) {
  // Built aside, since the arguments may quote the error being replaced.
  Error fresh = {.kind = kind};
  snprintf(fresh.field, sizeof fresh.field, "%s", field ? field : "");
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
  va_end(arguments);
  *error = fresh;
}

const char *error_kind_word(ErrorKind kind) {
#define ERROR_WORD(name, word) word,
  static const char *const words[] = {ERROR_KINDS(ERROR_WORD)};
  return words[kind];
}
