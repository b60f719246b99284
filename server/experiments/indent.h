#pragma once

#include <stddef.h>

// Lays compact JSON out for people: what is short, or a list of numbers, stays on one line. Returns
// text for the caller to free, or NULL when out of memory. cJSON's printer would change numbers.
char *json_indent(const char *json, size_t length, size_t *size);
