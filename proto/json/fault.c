#include "json/fault.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void spell(char *field, size_t size, const JsonPath *path) {
  if (!path) {
    return;
  }
  spell(field, size, path->parent);
  size_t used = strlen(field);
  if (path->key) {
    snprintf(field + used, size - used, "%s%s", used ? "." : "", path->key);
  } else {
    snprintf(field + used, size - used, "[%zu]", path->index);
  }
}

bool json_fault_at(JsonFault *fault, const JsonPath *path, const char *format, ...) {
  *fault = (JsonFault){0};
  spell(fault->field, sizeof fault->field, path);
  size_t used = (size_t)snprintf(fault->message, sizeof fault->message, "%s ",
                                 *fault->field ? fault->field : "the value");
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(fault->message + used, sizeof fault->message - used, format, arguments);
  va_end(arguments);
  return false;
}
