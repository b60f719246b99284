#pragma once

#include "json/reader.h"

#include <check.h>

// Parses JSON that is written with single quotes.
static inline cJSON *parse(const char *quoted) {
  char text[4000];
  size_t length = 0;
  for (; quoted[length]; length++) {
    text[length] = (char)(quoted[length] == '\'' ? '"' : quoted[length]);
  }
  JsonFault fault;
  cJSON *value = json_parse(text, length, &fault);
  ck_assert_msg(value, "%s", fault.message);
  return value;
}
