// Lays compact JSON out for people: what is short, or a list of numbers, stays on one line. cJSON's
// printer would change numbers.
#pragma once

#include <stdio.h>

typedef struct {
  FILE *stream;
  int depth; // starts at zero
} Indenter;

// A text may come in parts, which are cut between values.
void indent_json(Indenter *indenter, const char *json, size_t length);
