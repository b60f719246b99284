// Numbers as text, in the fewest digits that give the same bits back.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { NUMBER_TEXT_MAX = 32 };

// Each returns the length of its text, which has no NUL. The rest of the room may be written over.
// What is not finite is "null".
size_t number_print_float(char text[NUMBER_TEXT_MAX], float value);
size_t number_print_double(char text[NUMBER_TEXT_MAX], double value);
size_t number_print_integer(char text[NUMBER_TEXT_MAX], int64_t value);
// With commas between them, in room for NUMBER_TEXT_MAX bytes each.
size_t number_print_floats(char *text, const float *values, size_t count);
